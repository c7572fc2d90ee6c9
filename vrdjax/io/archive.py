"""Files of one kind in a folder or a zip; or one such file alone."""

import functools
import os
import pathlib
import zipfile
import zlib

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.io.files import PathLike


class Archive:
    def __init__(self, path: PathLike, suffixes: tuple[str, ...]) -> None:
        self.path, self.suffixes = pathlib.Path(path).expanduser().absolute(), suffixes

    def names(self) -> list[str]:
        """Relative to `path`, without hidden files."""
        self.path.stat()
        if self._zip:
            names = self._zip.namelist()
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
            if name.lower().endswith(self.suffixes)
            and not any(part.startswith((".", "__")) for part in pathlib.PurePath(name).parts)
        ]

    def read(self, name: str) -> bytes:
        if not self._zip:
            limits.require_at_most((self.path / name).stat().st_size, limits.VIDEO_BYTES, "bytes")
            return (self.path / name).read_bytes()
        limits.require_at_most(self._zip.getinfo(name).file_size, limits.VIDEO_BYTES, "bytes")
        try:
            return self._zip.read(name)
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            raise InputError(f"cannot be unzipped ({error}); fetch the zip again") from None

    def __getstate__(self) -> dict[str, object]:
        return {"path": self.path, "suffixes": self.suffixes}  # a worker opens the zip itself

    @functools.cached_property
    def _zip(self) -> zipfile.ZipFile | None:
        if self.path.is_dir() or self.path.suffix.lower() in self.suffixes:
            return None
        try:
            return zipfile.ZipFile(self.path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(
                f"{self.path} is not a folder or a whole zip file; fetch it again"
            ) from None
