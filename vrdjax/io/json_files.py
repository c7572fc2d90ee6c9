"""Typed JSON decoding, whose errors name the faulty field."""

import re
from typing import Any, TypeAlias, TypeVar

import msgspec

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path, new_file
from vrdjax.io.text import as_text

Decoded = TypeVar("Decoded")
Json: TypeAlias = dict[str, Any]  # an object, before it is given types


def decode(text: bytes | msgspec.Raw, schema: type[Decoded]) -> Decoded:
    """Numbers in quotes count as numbers."""
    if isinstance(text, bytes) and not (text.isascii() and all(text[:2])):  # most is, and is quick
        text = as_text(text).encode()
    try:
        return msgspec.json.decode(text, type=schema, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        place = _place_of_nan(bytes(text), schema)
        if place:
            raise InputError(f"a number is NaN or infinite - at {place}") from None
        raise InputError(f"not valid JSON, perhaps cut short ({error})") from None


def _place_of_nan(text: bytes, schema: type[object]) -> str | None:
    """Python writes NaN and Infinity, which are not JSON. For null, the schema says where."""
    text, count = re.subn(rb"-?\b(NaN|Infinity)\b", b"null", text)
    if not count:
        return None
    try:
        msgspec.json.decode(text, type=schema, strict=False)
    except msgspec.ValidationError as error:
        return str(error).partition(" - at ")[2] or None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return f"byte {text.find(b'null')}"


def convert(value: object, schema: type[Decoded]) -> Decoded:
    """Give decoded JSON its types."""
    try:
        return msgspec.convert(value, schema)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None


def read_json(path: PathLike, schema: type[Decoded]) -> Decoded:
    with located(path):
        return decode(as_path(path).read_bytes(), schema)


def write_json(path: PathLike, value: object) -> None:
    with new_file(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
