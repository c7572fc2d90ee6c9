"""Tracks from a DataFrame, or from supervision's objects, without importing either library."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeAlias, runtime_checkable

from etils import epath

from vrdjax.errors import InputError
from vrdjax.geometry import Boxes, Floats, Integers
from vrdjax.io.tables import CHUNK_ROWS, Cells
from vrdjax.tracks.named_columns import named_rows
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows

NAME = epath.Path("tracks")  # in messages, and of the video


@runtime_checkable
class DataFrame(Protocol):
    """Of pandas or Polars."""

    @property
    def columns(self) -> Iterable[str]: ...

    def __getitem__(self, column: str, /) -> Iterable[object]: ...


@runtime_checkable
class FrameDetections(Protocol):
    """supervision's `Detections`."""

    xyxy: Boxes
    confidence: Floats | None
    class_id: Integers | None
    tracker_id: Integers | None
    data: Mapping[str, Sequence[object]]


InMemory: TypeAlias = DataFrame | Iterable[FrameDetections]


def read_memory(source: InMemory, options: TrackOptions) -> dict[str, Rows]:
    """A DataFrame has the columns of a CSV. Detections come one for each frame, from frame 0."""
    if not isinstance(source, DataFrame):
        return read_entries(list(_entries(source)), NAME, options)
    titles = list(source.columns)
    rows = zip(*(source[title] for title in titles), strict=True)
    return named_rows(list(map(str, titles)), _chunks(rows, "row"), NAME, options)


def read_entries(
    entries: Sequence[Mapping[str, object]], file: epath.Path, options: TrackOptions
) -> dict[str, Rows]:
    """A mapping for each box, as in supervision's JSON."""
    if not entries:
        return {}
    titles = list(dict.fromkeys(key for entry in entries for key in entry))
    titles = [t for t in titles if any(entry.get(t) not in (None, "") for entry in entries)]
    rows = ([entry.get(title) for title in titles] for entry in entries)
    return named_rows(titles, _chunks(rows, "entry"), file, options)


def _entries(frames: Iterable[FrameDetections]) -> Iterator[dict[str, object]]:
    for frame, found in enumerate(frames):
        if not isinstance(found, FrameDetections):
            raise InputError(
                f"item {frame} is a {type(found).__name__}; give a file, a Video, a DataFrame, "
                "or supervision's Detections for each frame"
            )
        names = found.data.get("class_name")
        columns = {"id": found.tracker_id, "score": found.confidence}
        for row, (x1, y1, x2, y2) in enumerate(found.xyxy.tolist()):
            entry = {"frame": frame, "x1": x1, "y1": y1, "x2": x2, "y2": y2}
            entry |= {name: each[row] for name, each in columns.items() if each is not None}
            if names is not None:
                entry["class_name"] = names[row]
            elif found.class_id is not None:
                entry["class_id"] = found.class_id[row]
            yield entry


def _chunks(rows: Iterator[Iterable[object]], unit: str) -> Iterator[Cells]:
    def text(value: object) -> str:
        return "" if value is None or str(value) in ("nan", "<NA>") else str(value)

    for start in itertools.count(0, CHUNK_ROWS):
        texts = [list(map(text, row)) for row in itertools.islice(rows, CHUNK_ROWS)]
        yield Cells(range(start, start + len(texts)), texts, unit=unit)
        if len(texts) < CHUNK_ROWS:
            return
