"""The pair head's training examples: random pairs at random labelled times."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from vrdjax.geometry import Floats
from vrdjax.structures import Stretch, Video, Vocabulary
from vrdjax.tasks.relation.config import AugmentConfig
from vrdjax.tasks.relation.pairs.strips import Strips, Timeline
from vrdjax.tasks.relation.words import mirror_image


class Windows(NamedTuple):
    """Strips of one step each. A batch has one more axis in front."""

    strips: Strips
    truth: Bool[Any, "*strip step role predicate"]  # with that role's tracklet as the subject
    weight: Float[Any, " *strip"]
    seed: Int[Any, " *strip"]  # of its dropout, which so does not depend on the devices


class LabelledPairs:
    """The pairs in one labelled stretch. Half of the draws are of annotated objects."""

    def __init__(
        self, video: Video, stretch: Stretch, timeline: Timeline, vocabulary: Vocabulary
    ) -> None:
        self.timeline, self.predicates = timeline, len(vocabulary.predicates)
        spans = timeline.spans.clip(stretch.begin, stretch.end)
        present = np.flatnonzero(spans[:, 1] > spans[:, 0])
        pairs = present[np.transpose(np.triu_indices(len(present), 1))]
        begin, end = spans[pairs, 0].max(axis=1), spans[pairs, 1].min(axis=1)
        self.pairs, self.begin, self.end = (each[end > begin] for each in (pairs, begin, end))

        self.assigned = np.zeros((len(video.objects), len(video.tracklets)), bool)
        for pair in stretch.assigned:
            self.assigned[pair] = True
        row = {each: k for k, each in enumerate(video.objects)}
        labels = [
            (row[r.subject], row[r.object], vocabulary.predicate_index[r.predicate], r.begin, r.end)
            for r in video.relations
            if r.begin < stretch.end and stretch.begin < r.end
        ]
        self.labels = np.array(labels, int).reshape(-1, 5)

        seconds = (self.end - self.begin) / timeline.fps
        annotated = seconds * self.assigned[:, self.pairs].any(axis=0).all(axis=-1)
        halves = [each / (each.sum() or 1) for each in (annotated, seconds - annotated)]
        self.cumulative = np.cumsum(halves[0] + halves[1])
        # Between counting every stretch alike, and every second alike.
        self.weight = np.sqrt(2 * annotated.sum() + 1)

    def drawn(self, count: int, rng: np.random.Generator) -> Windows:
        if not len(self.pairs):
            count = 0
        luck, place = rng.random((2, count))
        chosen = np.searchsorted(self.cumulative, luck * self.cumulative[-1:], side="right")
        pairs, begin, end = self.pairs[chosen], self.begin[chosen], self.end[chosen]
        middles = begin + place * (end - begin)
        subject, target, predicate, first, last = self.labels.T
        is_now = (first[:, None] <= middles) & (middles < last[:, None])
        is_subject, is_object = (self.assigned[each][:, pairs] for each in (subject, target))
        label, strip, role = np.nonzero(is_subject & is_object[..., ::-1] & is_now[..., None])
        truth = np.zeros((count, 1, 2, self.predicates), bool)
        truth[strip, 0, role, predicate[label]] = True
        return Windows(
            self.timeline.strips(pairs, middles[:, None]),
            truth,
            np.full(count, self.weight, np.float32),
            rng.integers(2**31, size=count, dtype=np.int32),
        )


class Augmentation:
    """Mirroring, with left and right swapped in the labels; and zooming."""

    def __init__(self, config: AugmentConfig, vocabulary: Vocabulary) -> None:
        index = vocabulary.predicate_index
        self.config = config
        self.mirrored = np.array([index.get(mirror_image(name), -1) for name in index])

    def __call__(self, windows: Windows, rng: np.random.Generator) -> Windows:
        config, truth = self.config, windows.truth
        luck, zoom, x, y = rng.uniform(-1, 1, 4)
        is_mirrored = abs(luck) < config.mirror and not truth[..., self.mirrored < 0].any()
        scale = np.exp(config.zoom * zoom)
        scales = np.array([-scale if is_mirrored else scale, scale] * 2, np.float32)
        shifts = 0.5 + config.zoom / 4 * np.array([x, y, x, y], np.float32) - scales / 2
        sides = [2, 1, 0, 3] if is_mirrored else [0, 1, 2, 3]

        def moved(boxes: Floats) -> Floats:
            return boxes[..., sides] * scales + shifts

        strips = windows.strips._replace(boxes=moved(windows.strips.boxes))
        if (spatial := strips.spatial) is not None:
            parts = moved(spatial[..., :4]), moved(spatial[..., 4:]) - shifts
            strips = strips._replace(spatial=np.concatenate(parts, axis=-1))
        if is_mirrored:
            truth = truth[..., self.mirrored] & (self.mirrored >= 0)
        return windows._replace(strips=strips, truth=truth)
