"""Which tracklet is which annotated object."""

from collections.abc import Sequence

import numpy as np

from vrdjax.geometry import Span, overlap, viou
from vrdjax.structures import Stretch, Tracklet

MIN_VIOU = 0.5


def assign(objects: Sequence[Tracklet], tracklets: Sequence[Tracklet], frames: Span) -> Stretch:
    """By vIoU within `frames`, whatever the class.

    A tracklet is the object that it overlaps most, if by more than half. An object left without
    one takes its best tracklet, if any overlaps it at all.
    """
    if objects is tracklets:
        visible = [k for k, each in enumerate(objects) if overlap(each.span, frames)]
        return Stretch(*frames, tuple(zip(visible, visible, strict=True)))
    overlaps = np.zeros((len(objects), len(tracklets)))
    rows, columns = (
        {k: each.cropped(*frames) for k, each in enumerate(group) if overlap(each.span, frames)}
        for group in (objects, tracklets)
    )
    for row, first in rows.items():
        for column, second in columns.items():
            overlaps[row, column] = viou(first.boxes, first.begin, second.boxes, second.begin)
    assigned = (overlaps > MIN_VIOU) & (overlaps == overlaps.max(axis=0, initial=0))
    for row in np.flatnonzero(~assigned.any(axis=1) & overlaps.any(axis=1)).tolist():
        assigned[row, overlaps[row].argmax()] = True
    return Stretch(*frames, tuple((row, column) for row, column in np.argwhere(assigned).tolist()))
