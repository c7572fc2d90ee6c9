"""The true relations of a clip, as the loss takes them (section 3.4)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from vrdjax.tasks.relation.batch import stack_padded
from vrdjax.tasks.relation.queries.augmentation import Clip


class Targets(NamedTuple):
    """Of one video; a batch has one more axis in front."""

    predicate: Int[Any, " target"]
    links: Bool[Any, "target role tracklet"]  # a*
    span: Float[Any, "target 2"]
    valid: Bool[Any, " target"]
    stands_for: Float[Any, " target"]  # true relations; above 1 where some were left out


def clip_targets(clip: Clip, queries: int, rng: np.random.Generator) -> Targets:
    """Each relation whose subject and object both have a tracklet, or a sample of `queries`."""
    labels = np.array(clip.labels, np.int32).reshape(-1, 5)
    labels = labels[np.isin(labels[:, [0, 2]], clip.assigned.nonzero()[0]).all(axis=1)]
    count = len(labels)
    if count > queries:
        labels = rng.choice(labels, queries, replace=False)
    begin, end = clip.frames
    return Targets(
        labels[:, 1],
        clip.assigned[labels[:, [0, 2]]],
        ((labels[:, 3:] - begin) / (end - begin)).astype(np.float32),
        np.ones(len(labels), bool),
        np.full(len(labels), max(count / queries, 1), np.float32),
    )


def stack_targets(examples: Sequence[Targets], queries: int, tracklets: int) -> Targets:
    def widened(each: Targets) -> Targets:
        links = np.zeros((*each.links.shape[:2], tracklets), bool)
        links[..., : each.links.shape[2]] = each.links
        return each._replace(links=links)

    return stack_padded([widened(each) for each in examples], queries)
