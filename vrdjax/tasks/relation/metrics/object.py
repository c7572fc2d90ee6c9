"""Video object detection, as the VRU challenge scores it, and the paper's position mAP."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from vrdjax.geometry import Floats, iou
from vrdjax.structures import Track
from vrdjax.tasks.relation.metrics.precision import (
    MIN_OVERLAP,
    ClassRanking,
    eleven_point_precision,
)

IOU_THRESHOLDS = np.array([0.5, 0.7, 0.9])


def track_overlap(first: Track, second: Track) -> float:
    """The share of both tracks' frames that reach an IoU threshold, averaged over thresholds."""
    shared, rows, columns = np.intersect1d(first.frames, second.frames, True, True)
    reached = iou(first.boxes[rows], second.boxes[columns])[:, None] >= IOU_THRESHOLDS
    frames = len(first.frames) + len(second.frames) - len(shared)
    return float(reached.sum() / (len(IOU_THRESHOLDS) * frames))


def object_scores(videos: Iterable[tuple[Sequence[Track], Sequence[Track]]]) -> dict[str, float]:
    """From each video's (true, predicted) tracks. Position mAP merges all classes."""
    by_class, by_position = ClassRanking(), ClassRanking()
    for truths, guesses in videos:
        guesses = sorted(guesses, key=lambda guess: -guess.score)
        overlaps = np.reshape(
            [track_overlap(guess, truth) for guess in guesses for truth in truths],
            (len(guesses), len(truths)),
        )
        same_class = np.reshape(
            [guess.category == truth.category for guess in guesses for truth in truths],
            overlaps.shape,
        )
        by_class.add(
            (truth.category for truth in truths),
            (
                (guess.category, guess.score, hit)
                for guess, hit in zip(guesses, _hits(overlaps * same_class), strict=True)
            ),
        )
        by_position.add(
            [""] * len(truths),
            (("", guess.score, hit) for guess, hit in zip(guesses, _hits(overlaps), strict=True)),
        )
    if not by_class.true_counts:
        return {}
    return {
        "mAP": by_class.mean_precision(eleven_point_precision),
        "position_mAP": by_position.mean_precision(eleven_point_precision),
    }


def _hits(overlaps: Floats) -> Iterator[bool]:
    """Each ranked guess claims its best truth, and misses if that is already taken."""
    taken = set()
    for row in overlaps:
        best = int(row.argmax()) if row.max(initial=0) >= MIN_OVERLAP else None
        yield best is not None and best not in taken
        taken.add(best)
