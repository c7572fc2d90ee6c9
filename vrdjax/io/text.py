"""Text files, in whichever encoding a program or an editor saved them."""

import chardet

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path

ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp932 cp949 gb18030"
).split()


def as_text(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not text; save the file as UTF-8") from None


def read_text(path: PathLike) -> str:
    limits.require_at_most(as_path(path).stat().length, limits.VIDEO_BYTES, "bytes")
    return as_text(as_path(path).read_bytes())


def read_ids(path: PathLike) -> list[str]:
    """Separated by white space or commas."""
    with located(path):
        return read_text(path).replace(",", " ").split()
