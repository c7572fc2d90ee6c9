"""A CSV whose header names its columns, as Ultralytics or supervision users save one."""

import re

import numpy as np

from vrdjax.errors import InputError
from vrdjax.geometry import Boxes
from vrdjax.io.tables import Table
from vrdjax.tracks.rows import UNTRACKED, Rows, checked_rows, corners

# Without case or punctuation, and best first.
SYNONYMS = {
    "video": "video videoid videoname",
    "frame": "frame frameid frameindex frameidx framenumber framenum frameno",
    "id": "trackerid trackid trackletid track tid objectid id",
    "class": "classname name label category categoryname class cls classid categoryid",
    "score": "score confidence conf",
    "x1": "x1 xmin left boxx1 bbleft",
    "y1": "y1 ymin top boxy1 bbtop",
    "x2": "x2 xmax right boxx2",
    "y2": "y2 ymax bottom boxy2",
    "width": "width w bbwidth",
    "height": "height h bbheight",
    "box": "box",
}
CORNERS = ("x1", "y1", "x2", "y2")
TITLE_ROWS = 10


def find_header(table: Table) -> int | None:
    """The first row that names two or more of our columns."""
    rows = enumerate(table.cells[:TITLE_ROWS])
    return next((position for position, row in rows if len(_positions(row)) >= 2), None)


def named_rows(table: Table, header: int, category: str | None, video: str) -> dict[str, Rows]:
    """By video; `video` is the id of all rows if no column gives one."""
    names, table = table.cells[header], table.after(header + 1)
    cells = {name: table.column(position) for name, position in _positions(names).items()}
    needed = max(_positions(names).values()) + 1
    for line, row in zip(table.lines, table.cells, strict=True):
        if len(row) < needed or any(map(str.strip, row[len(names) :])):
            raise InputError(f"line {line} has {len(row)} cells, and the header has {len(names)}")

    def column(name: str, default: str | None = None) -> list[str]:
        if name not in cells and default is None:
            hint = ", or give --class" if name == "class" else ""
            raise InputError(f"no column is {name}, among {', '.join(names)}; rename one{hint}")
        return cells.get(name, [default or ""] * len(table.lines))

    def boxes() -> Boxes:
        if "box" in cells:  # Ultralytics writes {'x1': 1.0, ...}
            for name in CORNERS:
                found = (re.search(rf"{name}\W*?([-+.\de]+)", text) for text in cells["box"])
                cells.setdefault(name, [each[1] if each else "" for each in found])
        is_sized = "x2" not in cells and "width" in cells
        parts = ("x1", "y1", "width", "height") if is_sized else CORNERS
        values = np.column_stack([table.numbers(column(name), name) for name in parts])
        return corners(values) if is_sized else values

    classes = [category] * len(table.lines) if category else column("class")
    videos = column("video", video)
    for name, texts in [("class", classes), ("video", videos)]:
        if "" in texts:
            raise InputError(f"line {table.lines[texts.index('')]}: the {name} is empty")
    numbers = [
        table.numbers(column("frame"), "frame"),
        table.numbers(column("id", ""), "id", empty=UNTRACKED),
        boxes(),
        table.numbers(column("score", "1"), "score"),
    ]
    rows = checked_rows(np.column_stack(numbers), classes, table.lines, "line")
    members: dict[str, list[int]] = {}
    for position, name in enumerate(videos):
        members.setdefault(name, []).append(position)
    return {name: rows.where(each) for name, each in members.items()} or {video: rows}


def _positions(header: list[str]) -> dict[str, int]:
    plain = [re.sub(r"\(.*\)|[\W_]", "", name.casefold()) for name in header]
    return {
        column: plain.index(found)
        for column, synonyms in SYNONYMS.items()
        if (found := next((name for name in synonyms.split() if name in plain), None))
    }
