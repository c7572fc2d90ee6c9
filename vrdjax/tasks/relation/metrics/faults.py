"""Why each false positive of a video is false, and what its AP would be with one cause mended."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vrdjax.geometry import Boxes, Floats, Mask, area, intersection
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.metrics.precision import MIN_OVERLAP, average_precision

# A false positive takes the first of these that fits it.
FAULTS = ("duplicate", "wrong_span", "poor_localisation", "wrong_class", "wrong_predicate", "other")
NEAR = 0.1  # the least overlap at which boxes are poorly placed, and not somewhere else


class Fault(NamedTuple):
    guesses: int
    mended_precision: float  # the video's AP


class Causes:
    """Each guess's kind of fault, as an index of `FAULTS`; or -1 if it is a hit."""

    def __init__(
        self,
        truths: Sequence[Relation],
        guesses: Sequence[Relation],
        matches: Sequence[Relation | None],
    ) -> None:
        self._truths = truths
        self._whole, in_shared_frames = _overlaps(truths, guesses)
        same = np.array([g.triplet for g in guesses], str).reshape(-1, 1, 3) == [
            t.triplet for t in truths
        ]
        predicate, classes = same[..., 1], same[..., 0] & same[..., 2]
        enough, placed = self._whole >= MIN_OVERLAP, in_shared_frames >= MIN_OVERLAP
        self._resembles = [
            classes & predicate & enough,
            classes & predicate & placed,
            classes & predicate & (in_shared_frames >= NEAR),
            predicate & enough,
            classes & placed,
        ]
        # With its predicate mended, a guess still needs the right span. "other" has no mending.
        self._could_be = [*self._resembles[:4], classes & enough, np.zeros_like(enough)]
        self._hits, found = np.array([each is not None for each in matches], bool), set(matches)
        self._missed = np.array([truth not in found for truth in truths])
        fits = [*(each.any(axis=1) for each in self._resembles), np.ones(len(guesses), bool)]
        self.kinds = np.where(self._hits, -1, np.argmax(fits, axis=0))

    def resembled(self, guess: int) -> Relation | None:
        """The true relation that a false one is most like; a missed one, if there is a choice."""
        if not 0 <= (kind := self.kinds[guess]) < len(self._resembles):
            return None
        likeness = np.where(self._resembles[kind][guess], self._whole[guess] + self._missed, -1)
        return self._truths[int(likeness.argmax())]

    def faults(self) -> dict[str, Fault]:
        """Mending makes a guess the truth that it resembles; or removes it, if that is found."""
        return {
            name: Fault(
                int((self.kinds == k).sum()),
                _mended(self._hits, self.kinds == k, self._could_be[k] & self._missed, self._whole),
            )
            for k, name in enumerate(FAULTS)
        }


def _mended(hits: Mask, is_faulty: Mask, could_be: Mask, overlaps: Floats) -> float:
    hits, could_be = hits.copy(), could_be.copy()
    for guess in np.flatnonzero(is_faulty & could_be.any(axis=1)):
        if could_be[guess].any():
            could_be[:, np.where(could_be[guess], overlaps[guess], -1).argmax()] = False
            hits[guess] = True
    return average_precision(hits[hits | ~is_faulty], could_be.shape[1])


def _overlaps(truths: Sequence[Relation], guesses: Sequence[Relation]) -> tuple[Floats, Floats]:
    """[guess, truth]: the lesser vIoU of the two roles; and the same in shared frames alone."""
    subjects = _Role([t.subject for t in truths], truths)
    objects = _Role([t.object for t in truths], truths)
    rows = [
        np.minimum(subjects.vious(g.subject_boxes, g.begin), objects.vious(g.object_boxes, g.begin))
        for g in guesses
    ]
    whole, in_shared_frames = np.reshape(rows, (len(guesses), 2, len(truths))).swapaxes(0, 1)
    return whole, in_shared_frames


class _Role:
    """The true relations' subjects, or their objects, to compare with a trajectory all at once."""

    def __init__(self, tracklets: Sequence[Tracklet], truths: Sequence[Relation]) -> None:
        self.distinct = list(dict.fromkeys(tracklets))
        self.row = np.array([self.distinct.index(each) for each in tracklets])
        self.spans = np.array([(each.begin, each.end) for each in truths])
        self.volume = [
            area(t.boxes_in(*s)).sum() for t, s in zip(tracklets, self.spans, strict=True)
        ]
        self._cached = functools.cache(self._vious)

    def vious(self, boxes: Boxes, begin: int) -> Floats:
        return self._cached(boxes.astype(float).tobytes(), begin)

    def _vious(self, data: bytes, begin: int) -> Floats:
        boxes = np.frombuffer(data).reshape(-1, 4)
        end = begin + len(boxes)
        sums = np.zeros((3, len(self.distinct), len(boxes) + 1))  # shared, theirs, ours
        sums[2, :, 1:] = area(boxes)
        for row, each in enumerate(self.distinct):
            first, last = max(begin, each.begin) - begin, min(end, each.end) - begin
            if first < last:
                theirs = each.boxes_in(first + begin, last + begin)
                sums[:2, row, first + 1 : last + 1] = (
                    intersection(theirs, boxes[first:last]),
                    area(theirs),
                )
        sums = sums.cumsum(axis=-1)
        start, stop = (self.spans - begin).clip(0, len(boxes)).T
        shared, their_part, our_part = sums[:, self.row, stop] - sums[:, self.row, start]
        unions = np.array([self.volume + sums[2, 0, -1], their_part + our_part]) - shared
        vious: Floats = shared / np.maximum(unions, 1e-9)
        return vious
