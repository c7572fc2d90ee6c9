"""Word vectors for class names, from a GloVe text or zip file."""

import codecs
import contextlib
import pathlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.progress import note


def class_vectors(path: PathLike, classes: Sequence[str]) -> dict[str, list[float]]:
    """The mean vector of the words in each name, such as `ball/sports_ball`."""
    words = {name: re.findall(r"[^\W_]+", name.lower()) for name in classes}
    with located(path), _open(pathlib.Path(path).expanduser()) as lines:
        vectors = _vectors(lines, {word.encode() for each in words.values() for word in each})
    known = {name: [vectors[w] for w in each if w in vectors] for name, each in words.items()}
    if missing := [name for name, found in known.items() if not found]:
        note(f"{path} has no vector for {', '.join(missing)}; these will be learnt")
    return {name: np.mean(found, axis=0).tolist() for name, found in known.items() if found}


@contextlib.contextmanager
def _open(path: pathlib.Path) -> Iterator[IO[bytes]]:
    if path.suffix.lower() != ".zip":
        with path.open("rb") as file:
            yield file
        return
    try:
        with zipfile.ZipFile(path) as archive:
            widest = max(archive.infolist(), key=lambda each: each.file_size)
            with archive.open(widest) as file:
                yield file
    except (zipfile.BadZipFile, ValueError):
        raise InputError("not a whole zip file; fetch it again") from None


def _vectors(lines: IO[bytes], wanted: set[bytes]) -> dict[str, list[float]]:
    vectors: dict[str, list[float]] = {}
    width = 0
    for number, line in enumerate(lines, 1):
        word, *rest = line.removeprefix(codecs.BOM_UTF8).split(maxsplit=1) or [b""]
        word = word.lower()
        if word not in wanted or word.decode() in vectors:
            continue
        try:
            vector = [float(value) for value in b"".join(rest).split()]
        except ValueError:
            vector = []
        width = width or len(vector)
        if not vector or len(vector) != width or not np.isfinite(vector).all():
            raise InputError(f"line {number} is not a word and {width or 'its'} numbers")
        vectors[word.decode()] = vector
    if not vectors:
        raise InputError("it has none of the class names; expected UTF-8 lines of `word 0.1 ...`")
    return vectors
