"""Text files, in whichever encoding a program or an editor saved them."""

import io
import itertools
from collections.abc import Iterator

import chardet

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path

ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp932 cp949 gb18030"
).split()
BLOCK_BYTES, SAMPLED_BLOCKS = 1 << 16, 16


def encoding_of(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    return found["encoding"] or "utf-8"


def as_text(data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not text; save the file as UTF-8") from None


class Lines:
    """Of a file that is too large to hold. Each iteration reads it again."""

    def __init__(self, path: PathLike) -> None:
        self.path = as_path(path)
        with self.path.open("rb") as file:
            blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
            telling = (each for k, each in enumerate(blocks) if not (k and each.isascii()))
            self.encoding = encoding_of(b"".join(itertools.islice(telling, SAMPLED_BLOCKS)))

    def __iter__(self) -> Iterator[str]:
        with io.TextIOWrapper(self.path.open("rb"), self.encoding) as text:
            try:
                yield from text
            except UnicodeDecodeError:
                raise InputError("a part of it is not text; save the file as UTF-8") from None


def read_text(path: PathLike) -> str:
    limits.require_at_most(as_path(path).stat().length, limits.VIDEO_BYTES, "bytes")
    return as_text(as_path(path).read_bytes())


def read_ids(path: PathLike) -> list[str]:
    """Separated by white space or commas."""
    with located(path):
        return read_text(path).replace(",", " ").split()
