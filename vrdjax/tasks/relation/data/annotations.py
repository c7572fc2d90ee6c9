"""Annotations in the layout of ImageNet-VidVRD and VidOR: a JSON file a video, a folder a split."""

import functools
import os
import pathlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from vrdjax.errors import InputError, located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.records.splits import is_split_name, resolve_split, split_in, split_name
from vrdjax.structures import Track, Triplet, Video, usual_spellings
from vrdjax.tasks.relation.data import annotation_file

Paths: TypeAlias = PathLike | Sequence[PathLike]


class File(NamedTuple):
    archive: Archive
    name: str

    def __str__(self) -> str:
        return str(self.archive.path / self.name)

    def read(self) -> bytes:
        return self.archive.read(self.name)


class Labels(NamedTuple):
    """Of all the splits. Labels that differ only in case or spacing are one."""

    spellings: dict[str, str]
    classes: set[str]
    predicates: set[str]
    triplets: dict[str, set[Triplet]]  # by split


class Annotations:
    """Folders or zips of annotation files, with or without an outer folder."""

    def __init__(self, paths: Paths) -> None:
        paths = listed(paths)
        self.path = ", ".join(map(str, paths))  # for messages
        self.splits: dict[str, list[File]] = {}
        for path in paths:
            for split, files in _by_split(Archive(path, (".json",))).items():
                self.splits.setdefault(split, []).extend(files)
        for files in self.splits.values():
            files.sort(key=lambda file: pathlib.PurePath(file.name).stem)
        if not self.splits:
            raise InputError(f"{self.path} holds no annotations; expected SPLIT/VIDEO.json files")

    def files(self, split: str) -> list[File]:
        with located(self.path):
            name, part = resolve_split(split, self.splits)
        return self.splits[name][part]

    def videos(self, split: str) -> Iterator[Video]:
        return map(self.video, self.files(split))

    def video(self, file: File) -> Video:
        return read_video(file, self.labels.spellings)

    def tracks(self, file: File) -> list[Track]:
        spellings = self.labels.spellings
        with located(file):
            return annotation_file.decode_tracks(file.read(), spellings)

    def header(self, file: File) -> Video:
        with located(file):
            return annotation_file.decode_header(file.read())

    @functools.cached_property
    def labels(self) -> Labels:
        classes: Counter[str] = Counter()
        triplets: dict[str, Counter[Triplet]] = {split: Counter() for split in self.splits}
        for split, files in self.splits.items():
            for file in files:
                with located(file):
                    summary = annotation_file.decode_summary(file.read())
                classes.update(summary.classes)
                triplets[split].update(summary.triplets)
        predicates = Counter(name for each in triplets.values() for _, name, _ in each.elements())
        usual = usual_spellings(classes + predicates)
        return Labels(
            usual,
            {usual[name] for name in classes},
            {usual[name] for name in predicates},
            {k: {(usual[s], usual[p], usual[o]) for s, p, o in v} for k, v in triplets.items()},
        )

    def files_by_id(self, split: str) -> dict[str, File]:
        files: dict[str, File] = {}
        for file in self.files(split):
            if (first := files.setdefault(self.header(file).id, file)) != file:
                raise InputError(f"{first} and {file} have one video_id; keep one")
        return files

    def headers(self, video_ids: Collection[str]) -> dict[str, Video]:
        """Of these videos, in whichever split they are."""
        files = [file for each in self.splits.values() for file in each]
        files.sort(key=lambda file: pathlib.PurePath(file.name).stem not in video_ids)
        found: dict[str, Video] = {}
        for header in map(self.header, files):
            if header.id in video_ids:
                found[header.id] = header
            if len(found) == len(video_ids):
                return found
        missing = next(each for each in video_ids if each not in found)
        raise InputError(f"{self.path} has no video {missing!r}; check the ids, or give --size")


def listed(paths: Paths) -> Sequence[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def read_video(file: File, spellings: dict[str, str]) -> Video:
    with located(file):
        return annotation_file.decode_video(file.read(), spellings)


def _by_split(archive: Archive) -> dict[str, list[File]]:
    """A split is the innermost folder with such a name; or else the innermost not a number."""
    own = archive.path.name if archive.path.suffix.lower() == ".zip" else archive.path.stem
    splits: dict[str, list[File]] = {}
    for name in archive.names():
        folders = [own, *pathlib.PurePath(name).parent.parts][::-1]
        named = [folder for folder in folders if not folder.isdigit()] or folders
        split = next(filter(None, map(split_in, folders)), named[0].removesuffix(".zip"))
        splits.setdefault(split_name(split), []).append(File(archive, name))
    if any(map(is_split_name, splits)) and not split_in(own):
        splits.pop(split_name(archive.path.stem), None)  # loose files beside splits are others'
    return splits
