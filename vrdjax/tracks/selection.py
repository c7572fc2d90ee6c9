"""From a detector's tracks to the tracklets that a model sees."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.progress import note
from vrdjax.structures import Track, Tracklet, Vocabulary
from vrdjax.tracks import checks

Named = TypeVar("Named", Track, Tracklet)


LONGEST_GAP = 2.0  # seconds without a box, after which a tracklet ends


@dataclass(frozen=True)
class TrackFilter:
    """Which of a detector's tracks are worth a model's attention."""

    min_detections: int = 1
    min_score: float = 0.0
    best: int = limits.TRACKLETS
    max_gap: float = LONGEST_GAP  # seconds of a gap that are filled, as they were for training

    def __call__(self, tracks: Iterable[Named]) -> list[Named]:
        """The best of those that are good enough, in their given order."""
        good = self.good(tracks)
        best = set(sorted(good, key=lambda track: -track.score)[: self.best])
        return [track for track in good if track in best]

    def good(self, tracks: Iterable[Named]) -> list[Named]:
        return [
            t for t in tracks if len(t.boxes) >= self.min_detections and t.score >= self.min_score
        ]


def filled(
    tracks: Iterable[Track], fps: float, max_gap: float = LONGEST_GAP
) -> tuple[Tracklet, ...]:
    """Short gaps are filled. A long one ends a tracklet, and the next keeps the id."""
    pieces = [piece for track in tracks for piece in track.pieces(max_gap * fps)]
    boxes = sum(int(piece.frames[-1] - piece.frames[0]) + 1 for piece in pieces)
    limits.require_at_most(boxes, limits.BOXES, "boxes")
    for piece in pieces:
        with located(f"track {piece.id}"):
            checks.require_upright(piece)
    return tuple(piece.filled() for piece in pieces)


class ClassMatcher:
    """Gives tracks a vocabulary's class names, and remembers those it had to drop."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.kept = 0
        self.dropped: Counter[str] = Counter()

    def __call__(self, tracks: Iterable[Named]) -> Iterator[Named]:
        for track in tracks:
            name = self.vocabulary.class_named(track.category)
            if name is None:
                self.dropped[track.category] += 1
            else:
                self.kept += 1
                yield track if name == track.category else dataclasses.replace(track, category=name)

    def report(self, must_keep: bool = True) -> None:
        """Say what was dropped. If `must_keep`, it is an error if that was everything."""
        if not self.dropped:
            return
        names = ", ".join(f"{name} ({count})" for name, count in self.dropped.most_common())
        if must_keep and not self.kept:
            known = ", ".join(self.vocabulary.classes)
            raise InputError(f"no tracklet has a known class: found {names}; known are {known}")
        note(f"dropped tracklets of classes that the model does not know: {names}")


def require_appearance(tracklets: Iterable[Tracklet], width: int) -> None:
    """Every tracklet has features this wide; or none at all, for a width of 0."""
    for each in tracklets:
        found = 0 if each.appearance is None else each.appearance.shape[-1]
        if found != width:
            raise InputError(
                f"tracklet {each.id} has {found or 'no'} appearance features, "
                f"and {width or 'none'} are needed; give every tracklet the same kind"
            )
