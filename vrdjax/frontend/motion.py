"""Carrying boxes between detected frames, by matching patches of small grey pictures."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vrdjax.geometry import Boxes, Floats, Integers, Pixels

CELLS = 12  # along each side of a box, whatever its size
REACH = 4  # cells on each side of where a box is expected
INERTIA = 1.0  # the cost, in squared grey levels, of being a cell from there

_FROM_MIDDLE = np.arange(CELLS) - (CELLS - 1) / 2
_BELL = np.exp(-((_FROM_MIDDLE / (CELLS / 3)) ** 2) / 2)
WEIGHTS = np.outer(_BELL, _BELL) / _BELL.sum() ** 2  # a box's rim is mostly background
_SHIFTS = np.arange(-REACH, REACH + 1) ** 2


class Motion:
    """The pictures from one detected frame to the next, both included. `scale` gave their size."""

    def __init__(self, frames: Sequence[int], pictures: Sequence[Pixels], scale: float) -> None:
        self.frames, self.scale = np.array(frames), scale
        self._sums = [np.pad(each.cumsum(0, np.int32).cumsum(1), (1, 0)) for each in pictures]
        halves = [each[::2, ::2].astype(np.float32) for each in pictures]
        # [step, (x, y)]: how far the whole picture moves
        self.camera = (
            2 * np.array([shift_between(*pair) for pair in itertools.pairwise(halves)]) / scale
        )

    def carried(self, boxes: Boxes, backwards: bool = False) -> Boxes:
        """[frame, box, 4], in the order of time, for boxes of the first picture, or of the last."""
        order = -1 if backwards else 1
        path, own = [boxes * self.scale], np.zeros((len(boxes), 2))
        steps = zip(itertools.pairwise(self._sums[::order]), self.camera[::order], strict=True)
        for (before, after), camera in steps:
            expected = order * camera * self.scale + own
            moved = _matched(before, after, path[-1], expected) if len(boxes) else expected
            own = (moved - order * camera * self.scale) / 2
            path.append(path[-1] + np.tile(moved, 2))
        return np.array(path[::order]) / self.scale


def shift_between(before: Floats, after: Floats) -> Floats:
    """(x, y), by phase correlation."""
    first, second = (
        np.fft.rfft2((each - each.mean()) * _window(*each.shape)) for each in (before, after)
    )
    product = second * first.conj()
    peaks = np.fft.irfft2(product / (np.abs(product) + 1e-3), before.shape)
    place, sides = np.array(np.unravel_index(peaks.argmax(), peaks.shape)), np.array(peaks.shape)
    return np.asarray((place + sides // 2) % sides - sides // 2, float)[::-1]


@functools.cache
def _window(rows: int, columns: int) -> Floats:
    return np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)


def _matched(before: Integers, after: Integers, boxes: Boxes, expected: Floats) -> Floats:
    """[box, (x, y)]: the shift at which each looks most as it did."""
    centre = (boxes[:, :2] + boxes[:, 2:]) / 2
    cell = np.maximum((boxes[:, 2:] - boxes[:, :2]) / CELLS, 0.75)
    template = _patches(before, centre, cell, CELLS)
    region = _patches(after, centre + expected, cell, CELLS + 2 * REACH)
    differences = sliding_window_view(region, (CELLS, CELLS), (1, 2)) - template[:, None, None]
    differences = differences.reshape(*differences.shape[:3], -1)
    weights = WEIGHTS.ravel().astype(np.float32)
    costs = differences**2 @ weights - (differences @ weights) ** 2  # whatever the brightness
    costs += INERTIA * (_SHIFTS[:, None] + _SHIFTS)
    box = np.arange(len(boxes))
    y, x = np.divmod(costs[:, 1:-1, 1:-1].reshape(len(boxes), -1).argmin(axis=1), 2 * REACH - 1)

    def vertex(low: Floats, middle: Floats, high: Floats) -> Floats:
        return ((low - high) / np.maximum(2 * (low + high - 2 * middle), 1e-6)).clip(-1, 1)

    across = x + vertex(*(costs[box, y + 1, x + k] for k in range(3)))
    down = y + vertex(*(costs[box, y + k, x + 1] for k in range(3)))
    return expected + (np.column_stack([across, down]) + 1 - REACH) * cell


def _patches(sums: Integers, centre: Floats, cell: Floats, count: int) -> Floats:
    """[box, row, column]: the mean of each cell, from a table of sums. Edges repeat."""
    limits = np.array(sums.shape[::-1])[:, None] - 1
    low = centre[..., None] + (np.arange(count) - count / 2) * cell[..., None]
    low = low.clip(0, np.maximum(limits - cell[..., None], 0))
    edges = np.stack([low, np.minimum(low + cell[..., None], limits)], axis=-1).reshape(
        len(low), 2, -1
    )
    whole = np.minimum(edges.astype(int), limits - 1)
    (x, y), (across, down) = whole.swapaxes(0, 1), (edges - whole).swapaxes(0, 1)
    x, across, y, down = x[:, None], across[:, None], y[..., None], down[..., None]
    upper, lower = (sums[row, x] + across * (sums[row, x + 1] - sums[row, x]) for row in (y, y + 1))
    at = upper + down * (lower - upper)
    totals = at[:, 1::2, 1::2] - at[:, 1::2, ::2] - at[:, ::2, 1::2] + at[:, ::2, ::2]
    return np.asarray(totals / cell.prod(axis=1)[:, None, None], np.float32)
