"""Re-identification's predictions: every distance in .npz, or each query's nearest in JSON."""

import pathlib
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, as_path, new_file
from vrdjax.io.json_files import read_json, write_json
from vrdjax.progress import note

LISTED = 1000  # gallery pictures for each query, in JSON


class Ranking(NamedTuple):
    query: Sequence[str]  # file names
    gallery: Sequence[str]
    distances: Floats  # [query, gallery]


def write_ranking(path: PathLike, ranking: Ranking) -> None:
    if _is_npz(path):
        with new_file(path) as file:
            np.savez(file, **ranking._asdict())
    else:
        if len(ranking.gallery) > LISTED:
            note(f"{path} lists each query's nearest {LISTED} pictures; .npz holds them all")
        nearest = (np.argsort(row, kind="stable")[:LISTED].tolist() for row in ranking.distances)
        names = ([ranking.gallery[k] for k in row] for row in nearest)
        write_json(path, dict(zip(ranking.query, names, strict=True)))


def read_distances(path: PathLike, query: Sequence[str], gallery: Sequence[str]) -> Floats:
    """Between these pictures. It is infinite where the file gives none."""
    ranking = _read_npz(path) if _is_npz(path) else _read_lists(path)
    rows, columns = ({name: k for k, name in enumerate(names)} for names in ranking[:2])
    if not (rows.keys() & set(query) and columns.keys() & set(gallery)):
        raise InputError(f"{path} names none of the pictures; expected names like {query[0]}")
    places = [rows.get(name, -1) for name in query], [columns.get(name, -1) for name in gallery]
    distances: Floats = ranking.distances[np.ix_(*places)]
    distances[np.less(places[0], 0)] = distances[:, np.less(places[1], 0)] = np.inf
    if missing := int(np.isinf(distances).any(axis=1).sum()):
        note(
            f"{missing} queries rank only part of the gallery, and miss the rest; .npz holds it all"
        )
    return distances


def _read_lists(path: PathLike) -> Ranking:
    lists = read_json(path, dict[str, list[str]])
    names = dict.fromkeys(name for each in lists.values() for name in each)
    columns = {name: k for k, name in enumerate(names)}
    distances = np.full((len(lists), len(columns)), np.inf, np.float32)
    for row, each in zip(distances, lists.values(), strict=True):
        np.minimum.at(row, np.array([columns[name] for name in each], int), np.arange(len(each)))
    return Ranking(list(lists), list(columns), distances)


def _read_npz(path: PathLike) -> Ranking:
    with as_path(path).open("rb") as file:
        try:
            arrays = np.load(file, allow_pickle=False)
            query, gallery = (arrays[key].astype(str).tolist() for key in Ranking._fields[:2])
            distances = arrays["distances"]
            distances = distances.astype(np.result_type(distances, np.float32), copy=False)
            is_whole = (
                distances.shape == (len(query), len(gallery)) and not np.isnan(distances).any()
            )
        except (KeyError, IndexError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
            is_whole = False
    if not is_whole:
        raise InputError(f"{path} must hold the names `query` and `gallery`, and their `distances`")
    return Ranking(query, gallery, distances)


def _is_npz(path: PathLike) -> bool:
    return pathlib.PurePath(path).suffix.lower() == ".npz"
