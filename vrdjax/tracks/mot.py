"""MOTChallenge text: frame (from 1), id, left, top, width, height, confidence, and more.

The eighth column is a class number, or -1, or the start of a position in the world. In ground
truth, the seventh is 0 for a box to ignore.
"""

import dataclasses
import functools
import itertools
import re
from collections.abc import Collection, Mapping

import numpy as np
import yaml
from etils import epath

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, as_path, new_file
from vrdjax.io.tables import Cells, Table, unquoted, write_rows
from vrdjax.structures import Tracklet, plain_name
from vrdjax.tracks.checks import track_id
from vrdjax.tracks.class_lists import COCO80, MOT17
from vrdjax.tracks.class_names import OUR_NAMES, Numbering, class_number
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows, corners

DEFAULT_CLASS = "person"
BOX = "left", "top", "width", "height"
CONFIDENCE, CLASS = 6, 7
TRUTH_COLUMNS = 9  # from MOT16 on


def read_mot(table: Table, file: epath.Path, options: TrackOptions) -> Rows:
    widths: set[int] = set()

    def part(cells: Cells) -> Rows:
        widths.update(map(len, cells.rows))
        return _rows(cells)

    rows = Rows.joined(map(part, table.chunks()))
    has_flags = set(np.unique(rows.score).tolist()) <= {0, 1}
    is_truth = has_flags and widths == {TRUTH_COLUMNS}
    if has_flags and (is_truth or rows.score.any()) and not rows.score.all():
        options.say(file, f"skipped {(rows.score == 0).sum()} rows that are flagged to be ignored")
        rows = rows.where(rows.score == 1)
    scores: Floats
    if (rows.score == -1).all() or not rows.score.any():
        scores = np.ones(len(rows.score))
    else:
        scores = options.probabilities(rows.score)

    labels = set(rows.category)
    if odd := [each for each in labels if re.fullmatch(r"[^\w.+-]\d+\)?|\d+-", each)]:
        raise InputError(f"a class is {min(odd)!r}; write a name, or a plain number like -1")
    unnamed = {label for label in labels if label == "" or class_number(label) == -1}
    if any(map(_is_fraction, labels)):  # positions in the world
        unnamed = labels
    if unnamed and options.class_names is not None and unnamed == labels:
        raise InputError("it has no class numbers, so --class-names does nothing; drop it")
    is_pedestrians = is_truth and set(map(class_number, labels)) == {1}
    usual = Numbering("mot17", MOT17) if is_pedestrians else None
    classes = options.classes(labels - unnamed, file, usual, is_mot=True)
    classes |= dict.fromkeys(unnamed, options.category or DEFAULT_CLASS)
    return dataclasses.replace(rows, score=scores).named(classes)


def write_mot(
    path: PathLike, tracklets: Collection[Tracklet], numbering: Numbering | None = None
) -> None:
    """All numbers. Unless all are people, a file beside it names the classes."""
    classes = {each.category for each in tracklets}
    if classes <= {DEFAULT_CLASS} and numbering is None:
        numbers = {DEFAULT_CLASS: -1}
    else:
        numbers = _class_numbers(classes, numbering)
    rows = []
    for each in tracklets:
        boxes = np.hstack([each.boxes[:, :2], each.boxes[:, 2:] - each.boxes[:, :2]]).astype(float)
        rest = round(each.score, 4), numbers[each.category], -1, -1
        numbered = enumerate(boxes.round(2).tolist(), each.begin + 1)
        rows += [(frame, each.id, *box, *rest) for frame, box in numbered]
    with new_file(path) as file:
        write_rows(file, sorted(rows, key=lambda row: row[:2]))
        if -1 not in numbers.values() and as_path(path).suffix:
            with new_file(names_file(path)) as beside:
                names = {number: name for name, number in numbers.items()}
                yaml.safe_dump({"names": names}, beside, allow_unicode=True, encoding="utf-8")


def names_file(path: PathLike) -> epath.Path:
    return as_path(path).with_name(as_path(path).stem + OUR_NAMES)


def _class_numbers(classes: Collection[str], numbering: Numbering | None) -> dict[str, int]:
    """Those that the detections had; or else COCO's 80, and further ones for other classes."""
    names = COCO80 if numbering is None else numbering.names
    listed = names if isinstance(names, Mapping) else dict(enumerate(names))
    known = {plain_name(name): number for number, name in listed.items()}
    further = itertools.count(max(listed, default=0) + 1)
    return {
        name: known.pop(plain_name(name)) if plain_name(name) in known else next(further)
        for name in sorted(classes)
    }


def _rows(cells: Cells) -> Rows:
    frame = cells.numbers(cells.column(0), "frame")
    box = [cells.numbers(cells.column(k), name) for k, name in enumerate(BOX, 2)]
    return Rows.checked(
        frame,
        map(functools.cache(track_id), cells.column(1)),
        map(functools.cache(lambda cell: unquoted(cell.strip())), cells.column(CLASS)),
        corners(np.column_stack(box)),
        cells.numbers(cells.column(CONFIDENCE), "confidence", empty=-1),
        cells.lines,
        first_frame=1,
    )


def _is_fraction(label: str) -> bool:
    try:
        return not float(label.replace(",", ".")).is_integer()
    except ValueError:
        return False
