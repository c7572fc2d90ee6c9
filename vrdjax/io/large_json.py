"""Reading one member at a time from a JSON file that is too large for memory."""

import codecs
import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path
from vrdjax.io.json_files import decode
from vrdjax.io.text import read_text

CHUNK_BYTES = 1 << 19
LONGEST_KEY = 4096
QUOTE, COLON, OPEN, CLOSE = b'":{}'


class Extent(NamedTuple):
    start: int
    stop: int


class VideoEntries(Mapping[str, bytes]):
    """Each video's undecoded JSON in a file of {video: [...]}, bare or under "results".

    A file that is one bare list holds one video, named by the file's stem.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = as_path(path)
        self._recoded = b""
        self._beside: dict[str, Extent] = {}
        with self._open() as file, located(self.path):
            if not json.detect_encoding(file.read(4)).startswith("utf-8"):
                self._recoded = read_text(path).encode()  # the scan needs braces of one byte
        whole = Extent(0, len(self._recoded) or self.path.stat().length)
        with self._open() as file, located(self.path):
            self.is_list = _first_character(file, whole) == b"["
            if self.is_list:
                self._extents = {self.path.stem: whole}
                return
            self._extents = _members(file, whole)
            results = self._extents.get("results")
            if results and _first_character(file, results) == b"{":
                self._beside, self._extents = self._extents, _members(file, results)

    def beside(self, key: str) -> bytes | None:
        """Another member of the object that has "results"."""
        with self._open() as file:
            return _read(file, *self._beside[key]) if key in self._beside else None

    def __getitem__(self, video_id: str) -> bytes:
        start, stop = self._extents[video_id]
        limits.require_at_most(stop - start, limits.VIDEO_BYTES, "bytes")
        with self._open() as file:
            return _read(file, start, stop)

    def __contains__(self, video_id: object) -> bool:
        return video_id in self._extents

    def __iter__(self) -> Iterator[str]:
        return iter(self._extents)

    def __len__(self) -> int:
        return len(self._extents)

    def _open(self) -> IO[bytes]:
        return io.BytesIO(self._recoded) if self._recoded else self.path.open("rb")


def _read(file: IO[bytes], start: int, stop: int) -> bytes:
    file.seek(start)
    return file.read(stop - start)


def _first_character(file: IO[bytes], extent: Extent) -> bytes:
    head = _read(file, extent.start, min(extent.stop, extent.start + LONGEST_KEY))
    return head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]


def _members(file: IO[bytes], extent: Extent) -> dict[str, Extent]:
    """Where each value of the JSON object in `extent` lies."""
    if _first_character(file, extent) != b"{":
        raise InputError("expected JSON of the form {video: [...]}")
    keys, closing = _keys_and_closing_brace(file, extent)
    if _read(file, closing + 1, min(extent.stop, closing + LONGEST_KEY)).strip():
        raise InputError(f"text follows the end of the JSON at byte {closing}")
    members: dict[str, Extent] = {}
    for position, key in enumerate(keys):
        name = decode(_read(file, *key), str)
        if name in members:
            raise InputError(f"{name!r} occurs twice, the second time at byte {key.start}")
        stop = closing
        if position + 1 < len(keys):
            stop = _comma_before(file, keys[position + 1].start)
        members[name] = Extent(key.stop + 1, stop)
    return members


def _comma_before(file: IO[bytes], position: int) -> int:
    start = max(position - LONGEST_KEY, 0)
    before = _read(file, start, position).rstrip()
    if not before.endswith(b","):
        raise InputError(f"not valid JSON: a comma is missing before byte {position}")
    return start + len(before) - 1


def _keys_and_closing_brace(file: IO[bytes], extent: Extent) -> tuple[list[Extent], int]:
    """Scan quotes, colons and braces, which are rare among the numbers, a chunk at a time."""
    keys: list[Extent] = []
    depth, quotes, last_string, escaped = 0, 0, extent.start, False
    for offset in range(extent.start, extent.stop, CHUNK_BYTES):
        chunk = _read(file, offset, min(offset + CHUNK_BYTES, extent.stop))
        if escaped or b"\\" in chunk:
            chunk = re.sub(rb"(?s)\\.", b"__", b"_" + chunk[1:] if escaped else chunk)
            escaped = chunk.endswith(b"\\")
        text = np.frombuffer(chunk, np.uint8)
        places = np.flatnonzero(
            (text == QUOTE) | (text == COLON) | (text == OPEN) | (text == CLOSE)
        )
        if not len(places):
            continue
        marks, places = text[places], places + offset
        quotes_so_far = quotes + np.cumsum(marks == QUOTE)
        outside = quotes_so_far % 2 == 0
        depths = depth + np.cumsum(((marks == OPEN).astype(int) - (marks == CLOSE)) * outside)
        strings = np.maximum.accumulate(np.where((marks == QUOTE) & ~outside, places, last_string))
        closings = np.flatnonzero(depths == 0)
        is_key = (marks == COLON) & outside & (depths == 1)
        if len(closings):
            is_key[closings[0] :] = False
        keys += map(Extent, strings[is_key].tolist(), places[is_key].tolist())
        if len(closings):
            return keys, int(places[closings[0]])
        depth, quotes, last_string = depths[-1], quotes_so_far[-1], strings[-1]
    raise InputError(f"the JSON is cut short at byte {extent.stop}; write the file again")
