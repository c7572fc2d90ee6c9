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


@dataclass(frozen=True)
class TrackFilter:
    """Which of a detector's tracks are worth a model's attention."""

    min_detections: int = 1
    min_score: float = 0.0
    best: int = limits.TRACKLETS

    def __call__(self, tracks: Iterable[Track]) -> tuple[Tracklet, ...]:
        """The best tracks, in their given order, with gaps filled."""
        good = [
            track
            for track in tracks
            if len(track.frames) >= self.min_detections and track.score >= self.min_score
        ]
        best = set(sorted(good, key=lambda track: -track.score)[: self.best])
        boxes = sum(int(track.frames[-1] - track.frames[0]) + 1 for track in best)
        limits.require_at_most(boxes, limits.BOXES, "boxes")
        kept = [track for track in good if track in best]
        for track in kept:
            with located(f"track {track.id}"):
                checks.require_upright(track)
        return tuple(track.filled() for track in kept)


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
