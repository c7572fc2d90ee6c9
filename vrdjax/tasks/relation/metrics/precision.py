"""Greedy matching and average precision, shared by the detection scores."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from vrdjax.geometry import Floats, Mask

Truth = TypeVar("Truth")
Guess = TypeVar("Guess")

MIN_OVERLAP = 0.5


def take_best(
    guess: Guess, unmatched: list[Truth], overlap: Callable[[Guess, Truth], float]
) -> Truth | None:
    """Remove and return the truth that overlaps `guess` most, if enough. The first wins a tie."""
    overlaps = [overlap(guess, truth) for truth in unmatched]
    if not overlaps or max(overlaps) < MIN_OVERLAP:
        return None
    return unmatched.pop(overlaps.index(max(overlaps)))


def _envelope(hits: Mask) -> Floats:
    """At each rank, the best precision there or later."""
    precision = np.cumsum(hits) / np.arange(1, len(hits) + 1)
    return np.maximum.accumulate(precision[::-1])[::-1]


def average_precision(hits: Mask, true_count: int) -> float:
    """All-point AP of ranked guesses."""
    return float(_envelope(hits)[hits].sum() / true_count)


def eleven_point_precision(hits: Mask, true_count: int) -> float:
    """PASCAL VOC 2007's AP. `arange` rounds some thresholds up, as in the official scorer."""
    first_reaching = np.searchsorted(np.cumsum(hits) / true_count, np.arange(0.0, 1.1, 0.1))
    return float(np.append(_envelope(hits), 0.0)[first_reaching].mean())


class ClassRanking:
    """Gathers scored guesses from many videos, for a mean over classes of AP."""

    def __init__(self) -> None:
        self.true_counts: Counter[str] = Counter()
        self._scores: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self._hits: dict[str, bytearray] = defaultdict(bytearray)

    def add(self, truths: Iterable[str], guesses: Iterable[tuple[str, float, bool]]) -> None:
        self.true_counts.update(truths)
        for category, score, hit in guesses:
            self._scores[category].append(score)
            self._hits[category].append(hit)

    def precisions(self, precision: Callable[[Mask, int], float]) -> dict[str, float]:
        """Of each class that has a truth, in percent."""
        return {
            category: 100 * precision(self._ranked_hits(category), count)
            for category, count in self.true_counts.items()
        }

    def mean_precision(self, precision: Callable[[Mask, int], float]) -> float:
        return float(np.mean(list(self.precisions(precision).values())))

    def _ranked_hits(self, category: str) -> Mask:
        order = np.argsort(np.negative(self._scores[category]), kind="stable")
        return np.array(self._hits[category], bool)[order]
