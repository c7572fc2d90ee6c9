"""Tracks and detections in whichever form a file's suffix says."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from etils import epath

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import MANIFEST, PathLike, as_path
from vrdjax.io.json_files import VideoEntries
from vrdjax.io.tables import read_table
from vrdjax.structures import Detections, Track, Tracklet
from vrdjax.tracks.authors import authors_rows
from vrdjax.tracks.challenge import decode_tracks, write_tracks
from vrdjax.tracks.coco import coco_rows
from vrdjax.tracks.mot import mot_rows, write_mot
from vrdjax.tracks.named_columns import find_header, named_rows
from vrdjax.tracks.rows import Rows

Reader: TypeAlias = Callable[[], list[Track]]

TEXT = (".txt", ".csv", ".tsv")
SUFFIXES = (".json", ".npy", *TEXT)


@dataclass(frozen=True)
class Unstated:
    """What a file may not say itself."""

    category: str | None = None  # of every box in a text or COCO file
    npy_classes: str | None = None  # the order of classes in a .npy file
    usual_npy_classes: str = "vidvrd"


class TrackFile(Mapping[str, list[Track]]):
    """Each video's tracks, from a file or a folder of files, read when asked for."""

    def __init__(self, path: PathLike, unstated: Unstated | None = None) -> None:
        self.path, self.unstated = as_path(path), unstated or Unstated()
        self._homes: dict[str, epath.Path] = {}
        self._last: tuple[epath.Path, dict[str, Reader]] | None = None
        for file in _files(self.path) if self.path.is_dir() else [self.path]:
            for video_id in self._readers(file):
                if (first := self._homes.setdefault(video_id, file)) != file:
                    raise InputError(f"{first} and {file} both hold video {video_id}; keep one")

    def __getitem__(self, video_id: str) -> list[Track]:
        file = self._homes[video_id]
        reader = self._readers(file)[video_id]
        with located(f"{file}: video {video_id}"):
            return reader()

    def __contains__(self, video_id: object) -> bool:
        return video_id in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)

    def _readers(self, file: epath.Path) -> dict[str, Reader]:
        """Only the latest file's are kept."""
        if self._last is None or self._last[0] != file:
            self._last = file, _open(file, self.unstated)
        return self._last[1]


def read_detections(path: PathLike, unstated: Unstated) -> dict[str, Iterator[Detections]]:
    """Each video's frames, from MOTChallenge text, a CSV or COCO results."""
    file = as_path(path)
    if file.suffix.lower() != ".json":
        return {name: rows.frames() for name, rows in _text_rows(file, unstated).items()}
    with located(file):
        limits.require_at_most(file.stat().length, limits.VIDEO_BYTES, "bytes")
        return {file.stem: coco_rows(file.read_bytes(), unstated.category).frames()}


def save_tracklets(path: PathLike, videos: Mapping[str, Iterable[Tracklet]]) -> None:
    if as_path(path).suffix.lower() == ".json":
        write_tracks(path, videos)
    elif len(videos) == 1:
        write_mot(path, *videos.values())
    else:
        raise InputError(f"{path}: MOTChallenge text holds one video; write several to a .json")


def _files(folder: epath.Path) -> list[epath.Path]:
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in SUFFIXES and file.name != MANIFEST and file.name[0] != "."
    ]
    if not files:
        raise InputError(f"{folder} holds no file ending in {', '.join(SUFFIXES)}")
    return files


def _open(file: epath.Path, unstated: Unstated) -> dict[str, Reader]:
    file.stat()
    suffix = file.suffix.lower()
    if suffix == ".json":
        entries = VideoEntries(file)
        return {name: functools.partial(_from_json, entries, name) for name in entries}
    if suffix == ".npy":
        return {file.stem: functools.partial(_from_npy, file, unstated)}
    if suffix in TEXT:
        return {name: rows.tracks for name, rows in _text_rows(file, unstated).items()}
    raise InputError(f"{file}: tracklets must be in a file ending in {', '.join(SUFFIXES)}")


def _text_rows(file: epath.Path, unstated: Unstated) -> dict[str, Rows]:
    with located(file):
        table = read_table(file)
        header = find_header(table)
        if header is None:
            return {file.stem: mot_rows(table, unstated.category)}
        return named_rows(table, header, unstated.category, file.stem)


def _from_json(entries: VideoEntries, video_id: str) -> list[Track]:
    return decode_tracks(entries[video_id])


def _from_npy(file: epath.Path, unstated: Unstated) -> list[Track]:
    limits.require_at_most(file.stat().length, limits.NPY_BYTES, "bytes")
    with file.open("rb") as stream:
        return authors_rows(stream, unstated.npy_classes, unstated.usual_npy_classes).tracks()
