"""Annotations in the layout of ImageNet-VidVRD and VidOR: a JSON file a video, a folder a split."""

import pathlib
from collections.abc import Collection, Iterator

from vrdjax.errors import InputError, located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.records.splits import is_split_name, resolve_split, split_name
from vrdjax.structures import Video
from vrdjax.tasks.relation.data.annotation_file import (
    Summary,
    decode_header,
    decode_summary,
    decode_video,
)


class Annotations:
    """A folder or zip of annotation files, with or without an outer folder."""

    def __init__(self, path: PathLike) -> None:
        self._archive = Archive(path, (".json",))
        self.path = self._archive.path
        self.splits: dict[str, list[str]] = {}
        for name in sorted(self._archive.names(), key=lambda name: pathlib.PurePath(name).stem):
            self.splits.setdefault(self._split_of(name), []).append(name)
        own_name = split_name(self.path.stem)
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
        with located(self.path / name):
            return decode_video(self._archive.read(name))

    def header(self, name: str) -> Video:
        with located(self.path / name):
            return decode_header(self._archive.read(name))

    def summary(self, name: str) -> Summary:
        with located(self.path / name):
            return decode_summary(self._archive.read(name))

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

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"splits": {}}  # a worker is told its files

    def _split_of(self, name: str) -> str:
        """The innermost folder with a split's name; failing that, the innermost not a number."""
        folders = [self.path.stem, *pathlib.PurePath(name).parent.parts][::-1]
        folders = list(map(split_name, folders))
        named = [folder for folder in folders if not folder.isdigit()] or folders
        return next(filter(is_split_name, folders), named[0])
