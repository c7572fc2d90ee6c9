"""The pair head's training examples: random pairs at random labelled times."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vrdjax.structures import Stretch, Video, Vocabulary
from vrdjax.tasks.relation.pairs.strips import Strips, Timeline

UNKNOWN = -1


class Windows(NamedTuple):
    """Strips of one step each. A batch has one more axis in front."""

    strips: Strips
    # With that role's tracklet as the subject: 1, 0, or UNKNOWN
    truth: Int[Any, "*strip step role predicate"]
    weight: Float[Any, " *strip"]
    seed: Int[Any, " *strip"]  # of its dropout, which so does not depend on the devices


class LabelledPairs:
    """The pairs in one labelled stretch. Half of the draws are of annotated objects."""

    def __init__(
        self, video: Video, stretch: Stretch, timeline: Timeline, vocabulary: Vocabulary
    ) -> None:
        self.timeline = timeline
        is_labelled = [video.labelled is None or k in video.labelled for k in vocabulary.predicates]
        self.blank = np.where(is_labelled, 0, UNKNOWN).astype(np.int8)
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
            (
                row[r.subject],
                row[r.object],
                vocabulary.predicate_index[r.predicate],
                r.begin,
                r.end,
                value,
            )
            for value, relations in [(UNKNOWN, video.doubtful), (1, video.relations)]
            for r in relations
            if r.begin < stretch.end and stretch.begin < r.end
        ]
        self.labels = np.array(labels, int).reshape(-1, 6)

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
        subject, target, predicate, first, last, value = self.labels.T
        is_now = (first[:, None] <= middles) & (middles < last[:, None])
        is_subject, is_object = (self.assigned[each][:, pairs] for each in (subject, target))
        label, strip, role = np.nonzero(is_subject & is_object[..., ::-1] & is_now[..., None])
        truth = np.tile(self.blank, (count, 1, 2, 1))
        truth[strip, 0, role, predicate[label]] = value[label]
        return Windows(
            self.timeline.strips(pairs, middles[:, None]),
            truth,
            np.full(count, self.weight, np.float32),
            rng.integers(2**31, size=count, dtype=np.int32),
        )
