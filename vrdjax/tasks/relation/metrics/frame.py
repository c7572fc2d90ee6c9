"""Frame-level detection AP at an IoU of 0.5 (the paper's Table 2), as PASCAL VOC defines it."""

from collections.abc import Iterable, Sequence

import numpy as np

from vrdjax.geometry import iou
from vrdjax.io.json_files import Json
from vrdjax.structures import Track
from vrdjax.tasks.relation.metrics.precision import MIN_OVERLAP, ClassRanking, average_precision


def frame_scores(videos: Iterable[tuple[Sequence[Track], Sequence[Track]]]) -> Json:
    """From each video's (true, predicted) tracks. A box has its track's class and score."""
    ranking = ClassRanking()
    for truths, guesses in videos:
        ranking.add((truth.category for truth in truths for _ in truth.frames), ())
        length = max((int(truth.frames[-1]) + 1 for truth in truths), default=0)
        taken = np.zeros((len(truths), length), bool)
        for guess in sorted(guesses, key=lambda guess: -guess.score):
            frames = guess.frames[guess.frames < length]  # later ones were not annotated
            overlaps = np.zeros((len(truths), len(frames)))
            for row, truth in zip(overlaps, truths, strict=True):
                if truth.category == guess.category:
                    _, ours, theirs = np.intersect1d(frames, truth.frames, True, True)
                    row[ours] = iou(guess.boxes[ours], truth.boxes[theirs])
            if len(frames):
                best = overlaps.argmax(axis=0)
                hits = (overlaps.max(axis=0) >= MIN_OVERLAP) & ~taken[best, frames]
                taken[best, frames] |= hits
                ranking.add((), ((guess.category, guess.score, hit) for hit in hits.tolist()))
    precisions = dict(sorted(ranking.precisions(average_precision).items()))
    return (
        {"mAP": float(np.mean(list(precisions.values()))), "AP": precisions} if precisions else {}
    )
