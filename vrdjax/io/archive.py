"""Files of one kind in a folder, in a zip, or in a folder of zips; or one such file alone."""

import pathlib
import re
import zipfile
import zlib

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.io.files import PathLike, files_below


class Archive:
    """Names are relative to `path`. A zip in a folder counts as a folder, unless it is unpacked."""

    def __init__(self, path: PathLike, suffixes: tuple[str, ...]) -> None:
        self.path, self.suffixes = pathlib.Path(path).expanduser().absolute(), suffixes
        self._zips: dict[pathlib.Path, zipfile.ZipFile] = {}

    def names(self) -> list[str]:
        """Without hidden files."""
        self.path.stat()
        if self.path.is_file():
            is_alone = self.path.suffix.lower() in self.suffixes
            return [""] if is_alone else self._wanted(self._zip(self.path).namelist())
        files = [file.relative_to(self.path).as_posix() for file in files_below(self.path)]
        names = self._wanted(files)
        unpacked = {pathlib.PurePath(name).name for name in names}
        for file in files:
            is_needed = not unpacked or re.search("train|val|test", file.lower())
            if file.lower().endswith(".zip") and is_needed and not _is_hidden(file):
                members = self._wanted(self._zip(self.path / file).namelist())
                if not any(pathlib.PurePath(name).name in unpacked for name in members):
                    names += [f"{file}/{name}" for name in members]
        return names

    def read(self, name: str) -> bytes:
        path = self.path / name
        if path.is_file():
            limits.require_at_most(path.stat().st_size, limits.VIDEO_BYTES, "bytes")
            return path.read_bytes()
        home = next((parent for parent in path.parents if parent.is_file()), None)
        if home is None:
            raise InputError("it is a link to a file that is gone")
        archive = self._zip(home)
        member = name if home == self.path else name[len(str(home.relative_to(self.path))) + 1 :]
        limits.require_at_most(archive.getinfo(member).file_size, limits.VIDEO_BYTES, "bytes")
        try:
            return archive.read(member)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as why:
            raise InputError(f"cannot be unzipped ({why}); fetch the zip again") from None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_zips": {}}  # a worker opens the zips itself

    def _wanted(self, names: list[str]) -> list[str]:
        return [n for n in names if n.lower().endswith(self.suffixes) and not _is_hidden(n)]

    def _zip(self, path: pathlib.Path) -> zipfile.ZipFile:
        if path not in self._zips:
            try:
                self._zips[path] = zipfile.ZipFile(path)
            except (zipfile.BadZipFile, NotImplementedError, ValueError):
                raise InputError(
                    f"{path} is not a folder or a whole zip file; fetch it again"
                ) from None
        return self._zips[path]


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__")) for part in pathlib.PurePath(name).parts)
