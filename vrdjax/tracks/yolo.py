"""The folder that Ultralytics' `save_txt` writes: a file a frame, named VIDEO_FRAME.txt.

A row is the class, the box's centre and size in fractions of the frame, and then perhaps the
confidence, and perhaps the track's id.
"""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np
from etils import epath

from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.tables import Cells
from vrdjax.io.text import read_text
from vrdjax.tracks.coco import frames_named
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows, centred, values

COLUMNS = "class", "x", "y", "width", "height", "confidence or id", "id"
FRACTION = r"-?(0|1|[01]?\.\d+|\d(\.\d+)?e-\d+)"


def is_yolo(files: Sequence[epath.Path]) -> bool:
    if not files or not all(re.search(r"\d\.txt$", file.name, re.IGNORECASE) for file in files):
        return False
    cells = next((rows[0] for file in files if (rows := _cells(file).rows)), ())
    return 5 <= len(cells) <= 7 and all(re.fullmatch(FRACTION, cell) for cell in cells[1:5])


def read_yolo(
    files: Sequence[epath.Path], folder: epath.Path, options: TrackOptions
) -> dict[str, Rows]:
    """A folder of one video's frames takes the name that they share, or else its own."""
    shared = re.sub(r"[-_. ]*\d+$", "", files[0].stem) or folder.name
    images = frames_named({file.stem for file in files}, folder / f"{shared}.txt", options)
    tables = [_numbers(file) for file in files]
    table = np.concatenate(tables)
    videos = [images[file.stem] for file, each in zip(files, tables, strict=True) for _ in each]
    score, ids = table[:, 5], table[:, 6]
    if np.isnan(ids).all() and (np.nan_to_num(score) % 1 == 0).all():
        score, ids = ids, score
    rows = Rows.checked(
        np.array([frame for _, frame in videos], float),
        (None if np.isnan(each) else int(each) for each in ids),
        values(f"{each:g}" for each in table[:, 0]),
        centred(table[:, 1:5]),
        options.probabilities(np.nan_to_num(score, nan=1)),
        [frame for _, frame in videos],
        "frame",
    )
    rows = dataclasses.replace(rows, is_normalised=True).named(
        options.classes(rows.category, folder)
    )
    return rows.by_video((video for video, _ in videos), shared)


def _cells(file: epath.Path) -> Cells:
    with located(file.name):
        lines = {k: line.split() for k, line in enumerate(read_text(file).splitlines(), 1)}
    return Cells([k for k in lines if lines[k]], list(filter(None, lines.values())), " ")


def _numbers(file: epath.Path) -> Floats:
    """[row, column], with NaN for what a row lacks."""
    cells = _cells(file)
    with located(file.name):
        for line, row in zip(cells.lines, cells.rows, strict=True):
            if not 5 <= len(row) <= len(COLUMNS):
                raise InputError(f"line {line} has {len(row)} numbers; a box has 5, 6 or 7")
        columns = [cells.numbers(cells.column(k), name, np.nan) for k, name in enumerate(COLUMNS)]
        if np.isinf(columns).any():
            raise InputError("a number is infinite")
    return np.column_stack(columns)
