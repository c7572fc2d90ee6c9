"""When a relation holds: from its probability at each step to spans, each with a probability.

Labels change far less often than a classifier's errors do. So think of one random level for a
whole curve: the relation is true wherever the curve is above it. Each run above each level is
then a possible true relation, as likely as that level is. A span's score is the probability of a
run that it overlaps by half or more, which is what a match needs.

Runs nest, so a run overlaps only those that hold it and those that it holds. That keeps the work
linear in the length of the curves, and makes a span independent of whatever is far from it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vrdjax.geometry import Floats, Integers, Mask

LEVELS = 1 / (1 + np.exp(-np.linspace(-5.5, 4.5, 26)))  # even in the logit, from 0.004 to 0.99
SOFTNESS = 0.2  # of the threshold on overlap, because boxes and edges are inexact


class Curves(NamedTuple):
    """Many curves, end to end."""

    values: Floats
    lengths: Integers

    def smoothed(self, reach: Floats) -> "Curves":
        """The mean over so many steps on each side, for each curve. Twice, so no edge is sharp."""
        stops = np.cumsum(self.lengths)
        first, last = (np.repeat(each, self.lengths) for each in (stops - self.lengths, stops))
        middle, reach = np.arange(len(self.values)) + 0.5, np.repeat(reach + 0.5, self.lengths)
        low, high = np.maximum(middle - reach, first), np.minimum(middle + reach, last)
        values, edges = self.values, np.arange(len(self.values) + 1.0)
        for _ in range(2):
            totals = np.append(0, np.cumsum(values, dtype=float))
            values = (np.interp(high, edges, totals) - np.interp(low, edges, totals)) / (high - low)
        return Curves(values, self.lengths)


class Spans(NamedTuple):
    curve: Integers
    begin: Integers  # in steps of that curve
    end: Integers
    score: Floats

    def where(self, chosen: Mask | Integers) -> "Spans":
        return Spans(self.curve[chosen], self.begin[chosen], self.end[chosen], self.score[chosen])


def best_spans(curves: Curves, shortest: Floats) -> Iterator[Spans]:
    """First the events, of which no two overlap; then other guesses at them, round after round.

    Each later round is scored on the runs that the earlier ones miss. `shortest` is for each
    curve the number of steps under which a true relation is rare.
    """
    runs, parent = _runs(curves)
    length = runs.end - runs.begin
    weight = runs.score * np.minimum(length / shortest[runs.curve], 1) ** 2
    inner, outer = _nested(parent)
    match = _match(length[inner] / length[outer])

    def over_relatives(values: Floats, factors: Floats) -> Floats:
        inwards = np.bincount(inner, factors * values[outer], len(values))
        return np.add(
            inwards, np.bincount(outer, factors * values[inner], len(values)), dtype=float
        )

    while True:
        score = weight + over_relatives(weight, match)
        chosen = _apart(score.round(9), inner, outer)
        yield runs._replace(score=score).where(chosen)
        weight = weight * (1 - over_relatives(chosen * 1.0, match)).clip(0) * ~chosen


def _match(overlap: Floats) -> Floats:
    """From 0 to 1, and about a half where the overlap is."""
    return (1 + np.tanh((overlap - 0.5) / SOFTNESS / 2) / np.tanh(0.25 / SOFTNESS)) / 2


def _runs(curves: Curves) -> tuple[Spans, Integers]:
    """Every run above every level, with its probability; and the run one level below, or -1."""
    starts = np.cumsum(curves.lengths) - curves.lengths
    values = np.append(np.insert(curves.values, starts, 0), 0)  # so that no run joins two curves
    starts = starts + np.arange(len(starts)) + 1
    height = np.searchsorted(LEVELS, values)

    def crossings(low: Integers, high: Integers) -> Integers:
        """As level x steps + step, in order."""
        steps = np.flatnonzero(high > low)
        counts = (high - low)[steps]
        levels = np.arange(counts.sum()) + np.repeat(high[steps] - np.cumsum(counts), counts)
        return np.sort(levels * len(values) + np.repeat(steps + 1, counts))

    rises = crossings(height[:-1], height[1:])
    level, begin = np.divmod(rises, len(values))
    end = crossings(height[1:], height[:-1]) % len(values)
    parent = np.searchsorted(rises, rises - len(values), side="right") - 1

    top = np.append(LEVELS[1:], 1)[level]
    peaks = np.setdiff1d(np.arange(len(rises)), parent, assume_unique=False)
    peaks = peaks[np.argsort(begin[peaks])]
    if len(peaks):
        edges = np.column_stack([begin[peaks], end[peaks]]).ravel()
        top[peaks] = np.maximum.reduceat(values, edges)[::2]
    probability = top - np.append(0, LEVELS[1:])[level]
    curve = np.searchsorted(starts, begin, side="right") - 1
    return Spans(curve, begin - starts[curve], end - starts[curve], probability), parent


def _nested(parent: Integers) -> tuple[Integers, Integers]:
    """Each run with each run that holds it."""
    inner, outer = [np.flatnonzero(parent >= 0)], [parent[parent >= 0]]
    while len(outer[-1]):
        above = parent[outer[-1]]
        inner.append(inner[-1][above >= 0])
        outer.append(above[above >= 0])
    return np.concatenate(inner), np.concatenate(outer)


def _apart(score: Floats, inner: Integers, outer: Integers) -> Mask:
    """The best run, then the best that overlaps none taken, and so on. The wider wins a tie."""
    is_open, chosen = np.ones(len(score), bool), np.zeros(len(score), bool)
    while is_open.any():
        winners = is_open.copy()
        winners[np.where(score[inner] > score[outer], outer, inner)] = False
        chosen |= winners
        is_open &= ~winners
        is_open[inner[winners[outer]]] = is_open[outer[winners[inner]]] = False
        still = is_open[inner] & is_open[outer]
        inner, outer = inner[still], outer[still]
    return chosen
