"""Annotations in the layout of ImageNet-VidVRD and VidOR: a JSON file a video, a folder a split."""

import functools
import os
import pathlib
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator

from vrdjax import limits
from vrdjax.data.annotation_file import Summary, decode_header, decode_summary, decode_video
from vrdjax.data.splits import is_split_name, resolve_split
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike
from vrdjax.structures import Video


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
        with located(self.path / name):
            return decode_video(self._read(name))

    def header(self, name: str) -> Video:
        with located(self.path / name):
            return decode_header(self._read(name))

    def summary(self, name: str) -> Summary:
        with located(self.path / name):
            return decode_summary(self._read(name))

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

    def _read(self, name: str) -> bytes:
        if not self._archive:
            limits.require_at_most((self.path / name).stat().st_size, limits.VIDEO_BYTES, "bytes")
            return (self.path / name).read_bytes()
        limits.require_at_most(self._archive.getinfo(name).file_size, limits.VIDEO_BYTES, "bytes")
        try:
            return self._archive.read(name)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            raise InputError(f"cannot be unzipped ({error}); fetch the zip again") from None


def _split_name(folder: str) -> str:
    """In the letters that TFDS allows."""
    return re.sub(r"[^a-z0-9]", "_", folder.lower())
