"""MOTChallenge text: frame (from 1), id, left, top, width, height, confidence, and more.

The form has no classes, since it is for pedestrians. We keep any other in the eighth column.
"""

import csv
import io
from collections.abc import Iterable

import numpy as np

from vrdjax.io.files import PathLike, new_file
from vrdjax.io.tables import Table
from vrdjax.structures import Tracklet
from vrdjax.tracks.rows import Rows, checked_rows, corners

DEFAULT_CLASS = "person"
COLUMNS = ("frame", "id", "left", "top", "width", "height")


def mot_rows(table: Table, category: str | None) -> Rows:
    frame, ids, *box = (table.numbers(table.column(k), name) for k, name in enumerate(COLUMNS))
    score = table.numbers(table.column(6), "confidence", empty=-1)
    score = np.ones(len(score)) if (score == -1).all() else score
    names = [
        category or (name.removeprefix("'") if any(map(str.isalpha, name)) else DEFAULT_CLASS)
        for name in table.column(7)
    ]
    numbers = np.column_stack([frame, ids, corners(np.column_stack(box)), score])
    return checked_rows(numbers, names, table.lines, "line", first_frame=1)


def write_mot(path: PathLike, tracklets: Iterable[Tracklet]) -> None:
    rows = []
    for each in tracklets:
        boxes = np.hstack([each.boxes[:, :2], each.boxes[:, 2:] - each.boxes[:, :2]]).astype(float)
        name = each.category if each.category[0].isalnum() else f"'{each.category}"  # no formula
        rest = round(each.score, 4), -1 if name == DEFAULT_CLASS else name, -1, -1
        numbered = enumerate(boxes.round(2).tolist(), each.begin + 1)
        rows += [(frame, each.id, *box, *rest) for frame, box in numbered]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sorted(rows, key=lambda row: row[:2]))
    with new_file(path) as file:
        file.write(text.getvalue().encode())
