"""Tracks in the JSON form of the challenge's object task."""

from typing import Annotated, Any

import msgspec
import numpy as np

from vrdjax.data import checks
from vrdjax.data.checks import Box, Frame, Name, Score
from vrdjax.data.json_files import decode
from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.structures import Track

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Entry(msgspec.Struct):
    category: Name
    trajectory: dict[str, Box]
    score: Score = 1.0
    tid: Any = None
    appearance: list[list[float]] | None = None
    class_probabilities: dict[str, Probability] | None = None


def decode_tracks(text: bytes) -> list[Track]:
    """One video's list of entries."""
    tracks = []
    for position, entry in enumerate(decode(text, list[_Entry])):
        if entry.trajectory:
            with located(f"entry {position}"):
                tracks.append(_track(entry, position))
    return tracks


def _track(entry: _Entry, position: int) -> Track:
    try:
        numbers = [int(key) for key in entry.trajectory]
        frames = np.array(msgspec.convert(numbers, list[Frame]))
    except ValueError as error:
        raise InputError(f"the keys of `trajectory` must be frame numbers ({error})") from None
    order = np.argsort(frames)
    boxes = checks.as_boxes(list(entry.trajectory.values()), numbers)[order]
    checks.require_pixels(boxes)
    has_id = isinstance(entry.tid, int) and abs(entry.tid) < 2**31
    track = Track(
        entry.category,
        frames[order],
        boxes,
        entry.score,
        entry.tid if has_id else position,
        _appearance(entry.appearance) if entry.appearance else None,
        entry.class_probabilities,
    )
    checks.require_rising(track)
    return track


def _appearance(rows: list[list[float]]) -> Floats:
    if len({len(row) for row in rows}) > 1 or not rows[0]:
        raise InputError("the rows of `appearance` must have one width")
    return checks.as_features(rows)
