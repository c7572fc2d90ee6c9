"""Tracks and detections in any form: which form a file is in, and reading it a video at a time."""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeAlias

import numpy as np
from etils import epath

from vrdjax.errors import InputError, located
from vrdjax.io.files import (
    MANIFEST,
    PathLike,
    as_path,
    files_below,
    is_remote,
    require_not_input,
    require_suffix,
    suffix_of,
)
from vrdjax.io.json_files import decode
from vrdjax.io.large_json import VideoEntries
from vrdjax.io.tables import Table
from vrdjax.io.text import as_text
from vrdjax.structures import Detections, Track, Video
from vrdjax.tracks import (
    authors,
    challenge,
    checks,
    coco,
    cvat,
    in_memory,
    mot,
    named_columns,
    yolo,
)
from vrdjax.tracks.class_names import Numbering, names_beside
from vrdjax.tracks.in_memory import InMemory
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows

Contents: TypeAlias = Rows | list[Track]
Videos: TypeAlias = Mapping[str, Rows | Callable[[], Contents]]  # a large one is read when needed
Size: TypeAlias = tuple[int, int]


def _text(file: epath.Path, options: TrackOptions) -> Videos:
    table = Table(file)
    if header := named_columns.find_header(table):
        return named_columns.read_csv(table, header, file, options)
    return {file.stem: mot.read_mot(table, file, options)}


def _json(file: epath.Path, options: TrackOptions) -> Videos:
    entries = VideoEntries(file)
    text = as_text(entries[file.stem]).encode() if entries.is_list else b""
    if b'"trajectory"' in text or b"{" not in text:
        return {name: functools.partial(_challenge, entries, name, options) for name in entries}
    if b'"image_id"' in text:
        return coco.read_coco(text, file, options)
    return in_memory.read_entries(decode(text, list[dict[str, object]]), file, options)


def _challenge(entries: VideoEntries, video_id: str, options: TrackOptions) -> list[Track]:
    tracks = challenge.decode_tracks(entries[video_id])
    classes = options.classes((each.category for each in tracks), entries.path)
    scores = options.probabilities(np.array([each.score for each in tracks])).tolist()
    return [
        dataclasses.replace(each, category=classes[each.category], score=score)
        for each, score in zip(tracks, scores, strict=True)
    ]


def _npy(file: epath.Path, options: TrackOptions) -> Videos:
    return {authors.video_named(file): functools.partial(authors.read_npy, file, options)}


FORMS: dict[str, Callable[[epath.Path, TrackOptions], Videos]] = {
    ".csv": _text,
    ".tsv": _text,
    ".txt": _text,
    ".json": _json,
    ".npy": _npy,
    ".xml": cvat.read_cvat,
}


class TrackSource(Collection[str]):
    """The ids of the videos in a file, a folder of files, or a table in memory."""

    def __init__(self, source: PathLike | InMemory, options: TrackOptions | None = None) -> None:
        self.options = options or TrackOptions()
        self._homes: dict[str, epath.Path] = {}
        self._headers: dict[epath.Path, dict[str, Video]] = {}
        self._last: tuple[epath.Path, Videos] | None = None  # only the latest file's are kept
        if isinstance(source, str | os.PathLike):
            self.path = as_path(source)
            files = self._files() if self.path.is_dir() else [self.path]
        else:
            self.path, files = in_memory.NAME, [in_memory.NAME]
            self._last = self.path, in_memory.read_memory(source, self.options)
        if self.options.npy_classes and not any(suffix_of(file) == ".npy" for file in files):
            raise InputError(
                f"{self.path} has no .npy file, so --npy-classes does nothing; drop it"
            )
        for file in files:
            for video_id in self._videos(file):
                if (first := self._homes.setdefault(video_id, file)) != file:
                    raise InputError(f"{first} and {file} both hold video {video_id}; keep one")

    def tracks(self, video_id: str, size: Size | None = None) -> list[Track]:
        """Given the frame's size, their boxes are checked against it."""
        videos = self._videos(self._homes[video_id])
        with located(self.place(video_id)):
            found = _read(videos[video_id])
            tracks = found.in_pixels(size).tracks() if isinstance(found, Rows) else found
            if size:
                checks.require_within([each.boxes for each in tracks], size)
        return tracks

    def detections(self, video_id: str, size: Size | None, min_score: float) -> list[Detections]:
        videos = self._videos(self._homes[video_id])
        with located(self.place(video_id)):
            found = _read(videos[video_id])
            if not isinstance(found, Rows):
                if found:
                    raise InputError("these are tracks already; give them to predict --tracklets")
                return []
            found = found.in_pixels(size)
            if size and len(found.boxes):
                checks.require_within([found.boxes], size)
            return list(found.frames(min_score))

    def header(self, video_id: str) -> Video | None:
        """Its size, length and rate, if its file has them, as our own JSON does."""
        file = self._homes[video_id]
        if file not in self._headers:
            is_json = suffix_of(file) == ".json" and not file.is_dir()
            text = VideoEntries(file).beside("videos") if is_json else None
            with located(file):
                self._headers[file] = challenge.decode_headers(text) if text else {}
        return self._headers[file].get(video_id)

    def place(self, video_id: str) -> str:
        return f"{self._homes[video_id]}: video {video_id}"

    def __contains__(self, video_id: object) -> bool:
        return video_id in self._homes

    def __iter__(self) -> Iterator[str]:
        return iter(self._homes)

    def __len__(self) -> int:
        return len(self._homes)

    def _files(self) -> list[epath.Path]:
        """Those in the folder; and the authors' .npy files, which come in folders, below it."""
        for folder in (each for each in (self.path, self.path / "labels") if each.is_dir()):
            others = {MANIFEST, *(file.name for file in names_beside(folder))}
            files = sorted(f for f in folder.iterdir() if suffix_of(f) in FORMS)
            files = [file for file in files if file.name not in others and file.name[0] != "."]
            if yolo.is_yolo(files):
                with located(folder):
                    self._last = folder, yolo.read_yolo(files, folder, self.options)
                return [folder]
            if not is_remote(folder):
                below = (as_path(f) for f in files_below(folder) if suffix_of(f) == ".npy")
                files += [f for f in below if f.parent != folder and f.name[0] != "."]
            if files:
                return files
        raise InputError(f"{self.path} holds no file ending in {', '.join(FORMS)}")

    def _videos(self, file: epath.Path) -> Videos:
        if self._last is None or self._last[0] != file:
            file.stat()
            if suffix_of(file) not in FORMS:
                raise InputError(f"{file}: expected a file ending in {', '.join(FORMS)}")
            with located(file):
                self._last = file, FORMS[suffix_of(file)](file, self.options)
        return self._last[1]


def require_writable(path: PathLike | None, inputs: Collection[PathLike | None]) -> None:
    """Refuse a place for `save_tracklets` before the work is done."""
    require_suffix(path, ".txt", ".json", ".csv")
    require_not_input(path, *inputs)
    if path is not None and suffix_of(path) == ".txt":
        require_not_input(mot.names_file(path), *inputs)


def save_tracklets(
    path: PathLike, videos: Iterable[Video], numbering: Numbering | None = None
) -> None:
    if suffix_of(path) == ".json":
        challenge.write_tracks(path, videos)
    elif suffix_of(path) == ".csv":
        named_columns.write_csv(path, videos)
    elif len(first := list(itertools.islice(videos, 2))) <= 1:
        mot.write_mot(path, first[0].tracklets if first else (), numbering)
    else:
        raise InputError(f"{path}: MOTChallenge text holds one video; write several to a .json")


def _read(video: Rows | Callable[[], Contents]) -> Contents:
    return video if isinstance(video, Rows) else video()
