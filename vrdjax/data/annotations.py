"""Annotations in the layout of ImageNet-VidVRD and VidOR: a JSON file a video, a folder a split."""

import functools
import os
import pathlib
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Annotated, NamedTuple, TypeVar

import msgspec
import numpy as np

from vrdjax import limits
from vrdjax.data import checks
from vrdjax.data.checks import Frame, Identifier, Name
from vrdjax.data.json_files import decode
from vrdjax.data.splits import is_split_name, resolve_split
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike, new_file
from vrdjax.structures import Relation, Track, Tracklet, Triplet, Video

Side = Annotated[int, msgspec.Meta(gt=0, le=limits.PIXELS)]


class _Corners(msgspec.Struct, gc=False):
    xmin: float
    ymin: float
    xmax: float
    ymax: float


class _Box(msgspec.Struct, gc=False):
    tid: Identifier
    bbox: _Corners


class _Object(msgspec.Struct, gc=False):
    tid: Identifier
    category: Name


class _Instance(msgspec.Struct, gc=False):
    subject_tid: Identifier
    object_tid: Identifier
    predicate: Name
    begin_fid: Frame
    end_fid: Frame


class _Header(msgspec.Struct, kw_only=True):
    video_id: Name | int
    width: Side
    height: Side
    frame_count: Annotated[int, msgspec.Meta(gt=0, le=limits.FRAMES)]
    fps: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 30.0


class _Labels(_Header, kw_only=True):
    objects: list[_Object] = msgspec.field(name="subject/objects")
    relation_instances: list[_Instance]


class _File(_Labels, kw_only=True):
    trajectories: list[list[_Box]]


Part = TypeVar("Part", bound=_Header)


class Summary(NamedTuple):
    video: Video  # its id, size and length alone
    classes: set[str]
    triplets: set[Triplet]


class Annotations:
    """A folder or zip of annotation files, with or without an outer folder."""

    def __init__(self, path: PathLike) -> None:
        self.path = pathlib.Path(path).expanduser().absolute()
        self.splits: dict[str, list[str]] = {}
        for name in sorted(self._names(), key=lambda name: pathlib.PurePath(name).stem):
            self.splits.setdefault(self._split_of(name), []).append(name)
        own_name = _split_name(self.path.stem)
        if any(map(is_split_name, self.splits)) and not is_split_name(own_name):
            self.splits.pop(own_name, None)  # loose files beside splits are something else
        if not self.splits:
            raise InputError(f"{path} holds no annotations; expected SPLIT/VIDEO.json files")

    def files(self, split: str) -> list[str]:
        with located(self.path):
            name, part = resolve_split(split, self.splits)
        return self.splits[name][part]

    def videos(self, split: str) -> Iterator[Video]:
        return map(self.video, self.files(split))

    def video(self, name: str) -> Video:
        """A file's whole annotation. Its tracklets are the annotated tracks."""
        with located(self.path / name):
            file = self._decode(name, _File)
            pieces = {track.id: track.pieces() for track in _tracks(file)}
            objects = tuple(piece for track in pieces.values() for piece in track)
            relations = tuple(_relations(file.relation_instances, pieces))
        return _video(file, objects, relations)

    def header(self, name: str) -> Video:
        """A video's id, size and length alone."""
        with located(self.path / name):
            return _video(self._decode(name, _Header))

    def names_by_id(self, split: str) -> dict[str, str]:
        names: dict[str, str] = {}
        for name in self.files(split):
            first = names.setdefault(self.header(name).id, name)
            if first != name:
                raise InputError(f"{self.path}: {first} and {name} have one video_id; keep one")
        return names

    def headers(self, video_ids: Collection[str]) -> dict[str, Video]:
        """Of these videos, in whichever split they are."""
        names = [name for each in self.splits.values() for name in each]
        names.sort(key=lambda name: pathlib.PurePath(name).stem not in video_ids)
        found: dict[str, Video] = {}
        for header in map(self.header, names):
            if header.id in video_ids:
                found[header.id] = header
            if len(found) == len(video_ids):
                return found
        missing = next(each for each in video_ids if each not in found)
        raise InputError(f"{self.path} has no video {missing!r}; check the ids, or give --size")

    def summary(self, name: str) -> Summary:
        """All but the boxes, which take most of the time to read."""
        with located(self.path / name):
            labels = self._decode(name, _Labels)
            category = _categories(labels)
        triplets = {
            (category[each.subject_tid], each.predicate, category[each.object_tid])
            for each in labels.relation_instances
        }
        return Summary(_video(labels), set(category.values()), triplets)

    def __getstate__(self) -> dict[str, object]:
        return {"path": self.path, "splits": {}}  # a worker is told its files

    @functools.cached_property
    def _archive(self) -> zipfile.ZipFile | None:
        if self.path.is_dir() or self.path.suffix.lower() == ".json":
            return None
        try:
            return zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(
                f"{self.path} is not a folder or a whole zip file; fetch it again"
            ) from None

    def _names(self) -> list[str]:
        self.path.stat()
        if self._archive:
            names = self._archive.namelist()
        elif self.path.is_file():
            return [""]
        else:
            names = [
                os.path.relpath(os.path.join(folder, file), self.path)
                for folder, _, files in os.walk(self.path, followlinks=True)
                for file in files
            ]
        return [
            name
            for name in names
            if name.lower().endswith(".json")
            and not any(part.startswith((".", "__")) for part in pathlib.PurePath(name).parts)
        ]

    def _split_of(self, name: str) -> str:
        """The innermost folder with a split's name; failing that, the innermost not a number."""
        folders = [self.path.stem, *pathlib.PurePath(name).parent.parts][::-1]
        folders = list(map(_split_name, folders))
        named = [folder for folder in folders if not folder.isdigit()] or folders
        return next(filter(is_split_name, folders), named[0])

    def _decode(self, name: str, schema: type[Part]) -> Part:
        if not self._archive:
            limits.require_at_most((self.path / name).stat().st_size, limits.VIDEO_BYTES, "bytes")
            return decode((self.path / name).read_bytes(), schema)
        limits.require_at_most(self._archive.getinfo(name).file_size, limits.VIDEO_BYTES, "bytes")
        try:
            text = self._archive.read(name)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            raise InputError(f"cannot be unzipped ({error}); fetch the zip again") from None
        return decode(text, schema)


def _split_name(folder: str) -> str:
    """In the letters that TFDS allows."""
    return re.sub(r"[^a-z0-9]", "_", folder.lower())


def _video(
    header: _Header, objects: tuple[Tracklet, ...] = (), relations: tuple[Relation, ...] = ()
) -> Video:
    frame_count = max([header.frame_count, *(each.end for each in objects)])
    size = header.width, header.height, frame_count
    return Video(str(header.video_id), *size, objects, header.fps, objects, relations)


def _categories(labels: _Labels) -> dict[int, str]:
    category = {each.tid: each.category for each in labels.objects}
    if len(category) < len(labels.objects):
        raise InputError("subject/objects lists one tid twice")
    for position, each in enumerate(labels.relation_instances):
        for tid in (each.subject_tid, each.object_tid):
            if tid not in category:
                raise InputError(
                    f"relation_instances[{position}] names tid {tid}, which subject/objects lacks"
                )
    return category


def _tracks(file: _File) -> Iterator[Track]:
    limits.require_at_most(len(file.trajectories), limits.FRAMES, "frames")
    category = _categories(file)
    frames: dict[int, list[int]] = defaultdict(list)
    corners: dict[int, list[checks.Box]] = defaultdict(list)
    for frame, boxes in enumerate(file.trajectories):
        for box in boxes:
            frames[box.tid].append(frame)
            corners[box.tid].append(msgspec.structs.astuple(box.bbox))
    for tid in sorted(frames):
        with located(f"trajectories, tid {tid}"):
            if tid not in category:
                raise InputError(f"at frame {frames[tid][0]}, but not in subject/objects")
            track = Track(
                category[tid],
                np.array(frames[tid]),
                checks.as_boxes(corners[tid], frames[tid]),
                id=tid,
            )
            checks.require_rising(track)
            checks.require_upright(track)
            checks.require_pixels(track.boxes)
        yield track


def _relations(instances: list[_Instance], pieces: dict[int, list[Tracklet]]) -> Iterator[Relation]:
    def piece(tid: int, begin: int, end: int) -> Tracklet:
        for each in pieces.get(tid, ()):
            if each.begin <= begin and end <= each.end:
                return each
        raise InputError(
            f"relation_instances[{position}]: tid {tid} lacks a box in some of frames "
            f"{begin} to {end}; add the boxes or shorten the relation (end_fid is exclusive)"
        )

    for position, each in enumerate(instances):
        begin, end = each.begin_fid, each.end_fid
        if begin >= end:
            raise InputError(f"relation_instances[{position}]: end_fid must be after begin_fid")
        subject, target = piece(each.subject_tid, begin, end), piece(each.object_tid, begin, end)
        yield Relation(subject, each.predicate, target, begin, end)


def write_annotation(path: PathLike, video: Video) -> None:
    """The file that `Annotations.video` reads."""
    trajectories: list[list[_Box]] = [[] for _ in range(video.frame_count)]
    for each in video.objects:
        for frame, box in enumerate(each.boxes.tolist(), each.begin):
            trajectories[frame].append(_Box(each.id, _Corners(*box)))
    file = _File(
        video_id=video.id,
        width=video.width,
        height=video.height,
        frame_count=video.frame_count,
        fps=video.fps,
        objects=list({each.id: _Object(each.id, each.category) for each in video.objects}.values()),
        relation_instances=[
            _Instance(r.subject.id, r.object.id, r.predicate, r.begin, r.end)
            for r in video.relations
        ],
        trajectories=trajectories,
    )
    with new_file(path) as stream:
        stream.write(msgspec.json.encode(file))
