"""A table whose columns have names: a CSV, supervision's JSON, or a DataFrame."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from etils import epath

from vrdjax.errors import InputError
from vrdjax.geometry import Boxes
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.tables import Cells, Table, write_rows
from vrdjax.structures import Video
from vrdjax.tracks.checks import track_id
from vrdjax.tracks.class_names import class_number
from vrdjax.tracks.mot import DEFAULT_CLASS
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows, centred, corners

# Without case or punctuation, and best first.
SYNONYMS = {
    "video": "video videoid videoname videofile videopath vid clip clipid clipname sequence "
    "sequenceid sequencename seq seqname movie recording camera cameraid cam",
    "frame": "frame frameid frameindex frameidx framenumber framenum frameno framenr",
    "id": "trackerid trackid trackletid trackingid track tid objectid objid id",
    "class": "classname class category categoryname label labelname cls objectclass objecttype "
    "classid categoryid labelid clsid name",
    "score": "score confidence conf probability prob detectionscore detscore detconf "
    "confidencescore scores likelihood certainty",
    "x1": "x1 xmin minx left boxx1 bbleft bboxleft bboxx1 xtl",
    "y1": "y1 ymin miny top boxy1 bbtop bboxtop bboxy1 ytl",
    "x2": "x2 xmax maxx right boxx2 bboxx2 xbr",
    "y2": "y2 ymax maxy bottom boxy2 bboxy2 ybr",
    "cx": "cx xc xcenter xcentre centerx centrex",
    "cy": "cy yc ycenter ycentre centery centrey",
    "width": "bbwidth bboxwidth boxwidth bboxw boxw w width",
    "height": "bbheight bboxheight boxheight bboxh boxh h height",
    "box": "box",  # Ultralytics writes {'x1': 1.0, ...}
    "ignore": "ignore ignored iscrowd outside lost",
}
# The columns that may give a box, best first.
BOX_FORMS = (
    ("x1", "y1", "x2", "y2"),
    ("x1", "y1", "width", "height"),
    ("cx", "cy", "width", "height"),
    ("box",),
)
TEXT_COLUMNS = "video", "id", "class"
NO = {"", "0", "0.0", "false", "no", "n", "f"}


def find_header(table: Table) -> tuple[int, list[str]] | None:
    """The row that names the most of our columns, if any names several."""
    header = max(table.head(), key=lambda row: len(_candidates(row[1])), default=None)
    return header if header and len(_candidates(header[1])) > 2 else None


def read_csv(
    table: Table, header: tuple[int, list[str]], file: epath.Path, options: TrackOptions
) -> dict[str, Rows]:
    line, titles = header
    found = _candidates(titles)
    numbers = [k for name, each in found.items() if name not in TEXT_COLUMNS for k in each]
    chunks = table.chunks(line, text_first=0 if 0 in numbers else len(titles))
    return named_rows(titles, chunks, file, options)


def named_rows(
    titles: Sequence[str], chunks: Iterable[Cells], file: epath.Path, options: TrackOptions
) -> dict[str, Rows]:
    """By video. The file's stem is the id of all rows if no column gives one."""
    first = next(chunks := iter(chunks))
    columns = _Columns(titles, first, options)
    used = set(columns.position.values())
    if unused := [t.strip() for k, t in enumerate(titles) if k not in used and t.strip()]:
        options.say(file, f"did not use the columns {', '.join(name[:40] for name in unused)}")
    videos, ignored = [], 0

    def parts() -> Iterator[Rows]:
        nonlocal ignored
        for cells in itertools.chain([first], chunks):
            cells.require_width(max(used) + 1, len(titles))
            kept = columns.without_ignored(cells)
            ignored += len(cells.rows) - len(kept.rows)
            if "video" in columns.position:
                videos.extend(columns.names(kept, "video", ""))
            yield columns.rows(kept)

    rows = Rows.joined(parts())
    if ignored:
        options.say(file, f"skipped {ignored} rows that are flagged to be ignored")
    rows.frame[:] -= columns.is_mot and rows.frame.all()
    rows.score[:] = options.probabilities(rows.score)
    return rows.named(options.classes(rows.category, file)).by_video(videos, file.stem)


class _Columns:
    """Which column is which."""

    def __init__(self, titles: Sequence[str], sample: Cells, options: TrackOptions) -> None:
        found, listed = _candidates(titles), ", ".join(title[:40] for title in titles)
        self.is_mot = "bbleft" in map(_plain, titles)  # and so counts from 1, and is of people
        self.category = options.category or (DEFAULT_CLASS if self.is_mot else None)
        box = next((form for form in BOX_FORMS if found.keys() >= set(form)), None)
        if box is None:
            raise InputError(
                f"no columns give a box, among {listed}; name them x1, y1, x2, y2, or left, top, "
                "w, h, or cx, cy, w, h"
            )
        if "frame" not in found:
            raise InputError(f"no column is frame, among {listed}; rename one")
        if "class" not in found and self.category is None:
            raise InputError(f"no column is class, among {listed}; rename one, or give --class")
        if options.scores and "score" not in found:
            raise InputError(f"no column is score, among {listed}; rename one, or drop --scores")

        def is_wanted(position: int) -> bool:  # names are; or numbers, if they were given names
            labels = {label.strip() for label in sample.column(position)} - {""}
            is_numbers = all(class_number(label) is not None for label in labels)
            return bool(labels) and is_numbers == (options.class_names is not None)

        found.get("class", []).sort(key=is_wanted, reverse=True)
        wanted = {*box, *TEXT_COLUMNS, "frame", "score", "ignore"}
        self.position = {name: each[0] for name, each in found.items() if name in wanted}
        if options.category:
            self.position.pop("class", None)
        self.box, self._id, self._name = box, functools.cache(track_id), functools.cache(str.strip)

    def without_ignored(self, cells: Cells) -> Cells:
        if "ignore" not in self.position:
            return cells
        kept = [flag.strip().lower() in NO for flag in self._texts(cells, "ignore")]
        lines, rows = itertools.compress(cells.lines, kept), itertools.compress(cells.rows, kept)
        return cells._replace(lines=list(lines), rows=list(rows))

    def rows(self, cells: Cells) -> Rows:
        return Rows.checked(
            cells.numbers(self._texts(cells, "frame"), "frame"),
            map(self._id, self._texts(cells, "id")),
            self.names(cells, "class", self.category or ""),
            self._boxes(cells),
            cells.numbers(self._texts(cells, "score", "1"), "score"),
            cells.lines,
            cells.unit,
        )

    def names(self, cells: Cells, name: str, default: str) -> list[str]:
        names = list(map(self._name, self._texts(cells, name, default)))
        if "" in names:
            raise InputError(f"{cells.unit} {cells.lines[names.index('')]}: the {name} is empty")
        return names

    def _boxes(self, cells: Cells) -> Boxes:
        if self.box == ("box",):
            texts, columns = self._texts(cells, "box"), {}
            for name in BOX_FORMS[0]:
                found = (re.search(rf"{name}\W*?([-+.\de]+)", text) for text in texts)
                columns[name] = [each[1] if each else "" for each in found]
        else:
            columns = {name: self._texts(cells, name) for name in self.box}
        boxes = np.column_stack([cells.numbers(texts, name) for name, texts in columns.items()])
        if "cx" in self.box:
            return centred(boxes)
        return corners(boxes) if "width" in self.box else boxes

    def _texts(self, cells: Cells, name: str, default: str = "") -> list[str]:
        position = self.position.get(name)
        return [default] * len(cells.rows) if position is None else cells.column(position)


def _candidates(titles: Sequence[str]) -> dict[str, list[int]]:
    """For each of our columns, the positions that could be it, best first."""
    plain = list(map(_plain, titles))
    found = {
        column: [plain.index(name) for name in synonyms.split() if name in plain]
        for column, synonyms in SYNONYMS.items()
    }
    return {column: positions for column, positions in found.items() if positions}


def _plain(title: str) -> str:
    return re.sub(r"\(.{0,20}\)|[\W_]", "", title.casefold())


def write_csv(path: PathLike, videos: Iterable[Video]) -> None:
    def rows() -> Iterator[Iterable[object]]:
        yield "video", "frame", "id", "class", "score", *BOX_FORMS[0]
        for video in videos:
            for each in video.tracklets:
                about = each.id, each.category, round(float(each.score), 4)
                for frame, box in enumerate(each.boxes.astype(float).round(2).tolist(), each.begin):
                    yield video.id, frame, *about, *box

    with new_file(path) as file:
        write_rows(file, rows())
