"""The manifest that says what a folder of ours is, and in which version of its format."""

import pathlib
from collections.abc import Iterator
from typing import TypeVar

import google_crc32c
import msgspec

from vrdjax import __version__
from vrdjax.errors import InputError, located
from vrdjax.io.files import MANIFEST, PathLike, as_path, files_in
from vrdjax.io.json_files import decode

Contents = TypeVar("Contents")

FORMAT_VERSIONS = {"records": 2, "checkpoint": 2, "export": 2}


class NewerFormatError(InputError):
    """Not damage: a later release wrote this."""


class _Manifest(msgspec.Struct):
    format: str
    format_version: int
    checksums: dict[str, int] = {}
    contents: msgspec.Raw = msgspec.Raw(b"null")
    vrdjax_version: str = ""


def write_manifest(
    folder: pathlib.Path, kind: str, contents: object, checksums: bool = True
) -> None:
    sums = {
        file.relative_to(folder).as_posix(): google_crc32c.value(file.read_bytes())
        for file in (files_in(folder) if checksums else ())
    }
    encoded = msgspec.json.encode(contents)
    manifest = _Manifest(kind, FORMAT_VERSIONS[kind], sums, msgspec.Raw(encoded), __version__)
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest), indent=1))


def read_manifest(folder: PathLike, kind: str, schema: type[Contents]) -> Contents:
    manifest = _read(folder, kind)
    with located(as_path(folder) / MANIFEST):
        return decode(manifest.contents, schema)


def verified_files(folder: PathLike, kind: str) -> Iterator[tuple[str, bytes]]:
    """Each file's name and bytes, once they match the manifest's checksum."""
    for name, checksum in _read(folder, kind).checksums.items():
        path = as_path(folder) / name
        if name.startswith("/") or ".." in name.split("/") or not path.exists():
            raise InputError(f"{path} is missing from the {kind}")
        data = path.read_bytes()
        if google_crc32c.value(data) != checksum:
            raise InputError(f"{path} is damaged: its checksum is wrong")
        yield name, data


def _read(folder: PathLike, kind: str) -> _Manifest:
    path = as_path(folder) / MANIFEST
    if not path.exists():
        problem = f"has no {MANIFEST}" if path.parent.exists() else "does not exist"
        raise InputError(f"{path.parent} {problem}; expected the folder of a vrdjax {kind}")
    with located(path):
        manifest = decode(path.read_bytes(), _Manifest)
    if manifest.format != kind:
        raise InputError(f"{path.parent} holds a vrdjax {manifest.format}, not {kind}")
    if manifest.format_version > FORMAT_VERSIONS[kind]:
        raise NewerFormatError(
            f"{path.parent} is in version {manifest.format_version} of the {kind} format, and "
            f"this release reads up to {FORMAT_VERSIONS[kind]}; upgrade vrdjax"
        )
    return manifest
