"""Paths that may be local or `gs://`, and outputs that appear whole or not at all."""

import contextlib
import os
import pathlib
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, TypeAlias

from etils import epath

from vrdjax.errors import InputError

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


def require_not_input(out: PathLike, *inputs: PathLike | None) -> None:
    if os.path.realpath(out) in (os.path.realpath(path) for path in inputs if path is not None):
        raise InputError(f"{out} is also an input; write to another file")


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
    scratch = pathlib.Path(parent, f".{target.name}.{secrets.token_hex(4)}{PARTIAL}").absolute()
    scratch.mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sync(path: pathlib.Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
