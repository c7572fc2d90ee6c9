"""Boxes as a file lists them, one a row, and how rows become tracks or frames."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Boxes, Floats, Integers, is_inverted
from vrdjax.structures import Detections, Track
from vrdjax.tracks import checks

UNTRACKED = -1


class Rows(NamedTuple):
    frame: Integers  # from 0
    id: Integers
    category: NDArray[np.str_]
    boxes: Boxes
    score: Floats
    appearance: Floats | None = None

    def where(self, chosen: Any) -> "Rows":
        columns: list[Any] = [None if column is None else column[chosen] for column in self]
        return Rows(*columns)

    def tracks(self) -> list[Track]:
        """Each has its majority class and its mean score."""
        if len(self.id) and (self.id == UNTRACKED).all():
            raise InputError("these are detections, with no track ids; run `vrdjax track` on them")
        tracks = []
        for rows in self.where(self.id != UNTRACKED)._grouped("id"):
            category = Counter(rows.category.tolist()).most_common(1)[0][0]
            score, number = float(rows.score.mean()), int(rows.id[0])
            tracks.append(Track(category, rows.frame, rows.boxes, score, number, rows.appearance))
            with located(f"track {number}"):
                checks.require_rising(tracks[-1])
                checks.require_pixels(rows.boxes)
        return tracks

    def frames(self) -> Iterator[Detections]:
        checks.require_pixels(self.boxes)
        for rows in self._grouped("frame"):
            names = rows.category.tolist()
            yield Detections(int(rows.frame[0]), rows.boxes, rows.score, names, rows.appearance)

    def _grouped(self, column: str) -> Iterator["Rows"]:
        key = getattr(self, column)
        order = np.lexsort((self.frame, key))
        groups = np.split(order, np.flatnonzero(np.diff(key[order])) + 1)
        return (self.where(group) for group in groups if len(group))


def checked_rows(
    numbers: Floats, category: Sequence[str], places: Sequence[int], unit: str, first_frame: int = 0
) -> Rows:
    """From [row, (frame, id, x1, y1, x2, y2, score)]. A mistake names its `unit` and place."""
    frame, ids, boxes, score = numbers[:, 0], numbers[:, 1], numbers[:, 2:6], numbers[:, 6]
    for is_right, problem in [
        (np.isfinite(numbers).all(axis=1), "a number is NaN or infinite"),
        ((numbers[:, :2] == numbers[:, :2].round()).all(axis=1), "frame and id must be whole"),
        (frame >= first_frame, f"frames in this form count from {first_frame}"),
        (frame < limits.FRAMES, f"the frame is over the limit of {limits.FRAMES:,}"),
        (np.abs(ids) < 2**31, "the id is too large"),
        ((np.abs(boxes) <= limits.PIXELS).all(axis=1), "the box is not a place in a frame"),
        (~is_inverted(boxes), "the box is inverted, or has a negative size"),
    ]:
        if not is_right.all():
            raise InputError(f"{unit} {places[int(np.argmin(is_right))]}: {problem}")
    names = np.array(category, str)
    return Rows(frame.astype(int) - first_frame, ids.astype(int), names, boxes, score)


def corners(boxes: Boxes) -> Boxes:
    """From left, top, width, height."""
    return np.concatenate([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], axis=1)
