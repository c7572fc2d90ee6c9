"""Paths that may be local or `gs://`, and outputs that appear whole or not at all."""

import contextlib
import itertools
import os
import pathlib
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, TypeAlias

from etils import epath

from vrdjax.errors import InputError
from vrdjax.io import process

PathLike: TypeAlias = str | os.PathLike[str]

PARTIAL = ".partial"
MANIFEST = "manifest.json"  # every folder we write has one; it is the last file to be uploaded


def as_path(path: PathLike) -> epath.Path:
    return epath.Path(os.path.expanduser(path))


def is_remote(path: PathLike) -> bool:
    return "://" in os.fspath(path)


@contextlib.contextmanager
def new_file(path: PathLike) -> Iterator[IO[bytes]]:
    """Write a file that replaces `path` only once it is complete."""
    target = as_path(path)
    if target.is_dir():
        raise InputError(f"{target} is a folder; give the name of a file")
    if is_remote(target) or (os.path.exists(target) and not os.path.isfile(target)):
        with tempfile.TemporaryFile() as file:  # a bucket, a pipe or a device has no renaming
            yield file
            file.seek(0)
            with target.open("wb") as sink:
                shutil.copyfileobj(file, sink)
        return
    target = as_path(os.path.realpath(target))
    with _scratch_beside(target) as scratch:
        with (scratch / "file").open("wb") as draft:
            yield draft
        _sync(scratch / "file")
        (scratch / "file").replace(target)


@contextlib.contextmanager
def new_folder(path: PathLike) -> Iterator[pathlib.Path]:
    """Fill a local folder that becomes `path` only once it is complete."""
    target = as_path(path)
    require_unused(target)
    target = target if is_remote(target) else as_path(os.path.realpath(target))
    with _scratch_beside(target) as scratch:
        draft = scratch / "folder"
        draft.mkdir()
        yield draft
        if is_remote(target):
            for file in sorted(files_in(draft), key=lambda file: file == draft / MANIFEST):
                destination = target / file.relative_to(draft)
                destination.parent.mkdir(parents=True, exist_ok=True)
                with file.open("rb") as source, destination.open("wb") as sink:
                    shutil.copyfileobj(source, sink)
        else:
            for entry in [*draft.rglob("*"), draft]:
                _sync(entry)
            draft.rename(target)


def require_unused(folder: PathLike) -> None:
    path = as_path(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{folder} already exists; remove it or choose another folder")


def require_not_input(out: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse an output that would replace an input, or a file in an input folder.

    Files are compared by identity, so no spelling, link or letter case gets past.
    """
    if out is None:
        return
    target = _full_name(out)
    for path in (_full_name(each) for each in inputs if each is not None):
        if is_remote(target):
            is_read = target == path or (target.startswith(f"{path}/") and as_path(out).exists())
        else:
            is_read = target == path or _holds(path, target)
        if is_read:
            raise InputError(f"{out} is also an input, or part of one; write to another file")


def require_suffix(out: PathLike | None, *suffixes: str) -> None:
    """The suffix names the form. A path with none, such as a pipe, gets the first."""
    if out is not None and suffix_of(out) not in ("", *suffixes):
        raise InputError(f"{out} must end in {' or '.join(suffixes)}")


def suffix_of(path: PathLike) -> str:
    return pathlib.PurePath(path).suffix.lower()


def read_range(path: PathLike, start: int, stop: int) -> bytes:
    """From a bucket, in one request."""
    if is_remote(path):
        import fsspec

        name = os.fspath(path)
        data: bytes = fsspec.filesystem(name.partition("://")[0]).cat_file(name, start, stop)
        return data
    with open(path, "rb") as file:
        return os.pread(file.fileno(), stop - start, start)


def files_below(folder: PathLike) -> Iterator[pathlib.Path]:
    """Through links, but into each folder once."""
    seen = set()
    for parent, folders, names in os.walk(os.path.expanduser(folder), followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
        else:
            seen.add(real)
            folders.sort()
            yield from (pathlib.Path(parent, name) for name in sorted(names))


def _full_name(path: PathLike) -> str:
    name = os.fspath(as_path(path))
    return name if is_remote(name) else os.path.realpath(name)


def _holds(path: str, target: str) -> bool:
    files = itertools.chain([pathlib.Path(path)], files_below(path))
    return os.path.isfile(target) and any(f.exists() and f.samefile(target) for f in files)


def remove_folder(folder: epath.Path) -> None:
    """Remove a folder we wrote, so that an interruption cannot leave half of it under its name."""
    if is_remote(folder):
        (folder / MANIFEST).unlink(missing_ok=True)
        folder.rmtree(missing_ok=True)
    else:
        with _scratch_beside(folder) as scratch:
            os.rename(folder, scratch / "folder")


def remove_drafts(folder: epath.Path) -> None:
    """Clear away what a killed writer left."""
    if folder.exists():
        for entry in folder.iterdir():
            if entry.name.endswith(PARTIAL):
                entry.rmtree()


def files_in(folder: pathlib.Path) -> list[pathlib.Path]:
    return sorted(entry for entry in folder.rglob("*") if entry.is_file())


@contextlib.contextmanager
def _scratch_beside(target: epath.Path) -> Iterator[pathlib.Path]:
    parent = tempfile.gettempdir() if is_remote(target) else target.parent
    name = f".{target.name[:50]}.{secrets.token_hex(4)}{PARTIAL}"
    scratch = pathlib.Path(parent, name).absolute()
    with process.unwinding():
        try:
            scratch.mkdir(parents=True)
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _sync(path: pathlib.Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
