"""A table of relations, labelled or predicted, as relations between the tracks that it names."""

import contextlib
import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import overlap
from vrdjax.io.files import PathLike, suffix_of
from vrdjax.io.json_files import Json, decode
from vrdjax.io.tables import Table, unquoted
from vrdjax.io.text import read_text
from vrdjax.progress import note
from vrdjax.structures import Relation, Tracklet, Video, plain_name
from vrdjax.tracks.checks import own_id

COLUMNS = "subject_id", "predicate", "object_id", "begin_frame", "end_frame"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


def rows_by_video(
    path: PathLike, video_ids: Collection[str], optional: Collection[str]
) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for line, cells in _records(path):
        if not rows and (unused := cells.keys() - {*COLUMNS, *optional, ""}):
            note(f"{path}: did not use the columns {', '.join(sorted(unused))}")
        cells = {title: unquoted(cell) for title, cell in cells.items()}
        if "video" not in cells and len(video_ids) > 1:
            raise InputError(f"it needs a column `video`, since the tracks are of {len(video_ids)}")
        for title in (*COLUMNS, "video"):
            if not 0 < len(cells.setdefault(title, next(iter(video_ids), ""))) <= limits.NAME:
                raise InputError(f"line {line}: the {title} is empty, or far too long")
        if cells["video"] not in video_ids:
            raise InputError(f"line {line}: the tracks have no video {cells['video']!r}")
        rows[cells["video"]].append(Row(line, cells))
    return rows


def scored_relations(path: PathLike, rows: list[Row], video: Video) -> list[Relation]:
    by_id: dict[object, list[Tracklet]] = defaultdict(list)
    for each in video.tracklets:
        by_id[each.id].append(each)
    relations = []
    for line, cells in rows:
        with located(f"{path}: line {line}"):
            ids = {own_id(cells[title]) for title in ("subject_id", "object_id")}
            own = tuple(each for number in ids for each in by_id[number])
            if len({(each.id, each.category) for each in own}) == len(ids):
                cells = cells | {"subject": "", "object": ""}  # a model may have respelt a class
            parts, _ = row_relations(cells, cells["predicate"], own, video.frame_count)
            score = _score(cells.get("score") or "1")
        relations += [dataclasses.replace(each, score=score) for each in parts]
    return relations


def row_relations(
    cells: dict[str, str], predicate: str, objects: tuple[Tracklet, ...], frames: int
) -> tuple[list[Relation], int]:
    """A row's relations, one for each part of it in which both are seen; and the row's length."""
    begin, end = (_frame(cells[title], title) for title in ("begin_frame", "end_frame"))
    if begin >= end:
        raise InputError("end_frame must be after begin_frame; it is exclusive")
    if end > frames + limits.SPARE_FRAMES:
        raise InputError(f"end_frame is {end}, and the video's tracks end at {frames}")
    subjects, targets = (list(_pieces(cells, role, objects)) for role in ("subject", "object"))
    if subjects == targets:
        raise InputError("the subject and the object are one track")
    relations = [
        Relation(subject, predicate, target, *span)
        for subject, target in itertools.product(subjects, targets)
        if (shared := overlap(subject.span, target.span))
        and (span := overlap(shared, (begin, end)))
    ]
    if not relations:
        raise InputError(f"the two tracks share none of the frames {begin} to {end}")
    return relations, end - begin


def _pieces(cells: dict[str, str], role: str, objects: tuple[Tracklet, ...]) -> Iterator[Tracklet]:
    number, category = own_id(cells[f"{role}_id"]), plain_name(cells.get(role, ""))
    pieces = [t for t in objects if t.id == number and category in ("", plain_name(t.category))]
    if not pieces:
        raise InputError(
            f"video {cells['video']} has no {category or 'track'} with the id {number}"
        )
    if len({each.category for each in pieces}) > 1:
        raise InputError(f"two classes have the id {number}; add a column `{role}` with the class")
    return iter(pieces)


def _frame(text: str, title: str) -> int:
    number = own_id(text.lstrip("0") or "0") if text.isdecimal() else own_id(text)
    if not isinstance(number, int) or number < 0:
        raise InputError(f"{title} is {text!r}; write a whole number, counting from 0")
    return number


def _score(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(score := float(text.replace(",", "."))):
            return score
    raise InputError(f"the score is {text!r}; write a number")


def _records(path: PathLike) -> Iterator[tuple[int, dict[str, str]]]:
    if suffix_of(path) != ".jsonl":
        yield from Table(path).records(COLUMNS)
        return
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if text.strip():
            with located(f"line {line}"):
                row = decode(text.encode(), Json)
            yield line, dict.fromkeys(COLUMNS, "") | {k: str(value) for k, value in row.items()}
