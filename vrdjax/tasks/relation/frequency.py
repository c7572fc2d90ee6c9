"""How often each predicate links each pair of classes in the training split."""

import itertools
from collections.abc import Iterable

import numpy as np

from vrdjax.geometry import Floats, overlap
from vrdjax.structures import Relation, Triplet, Video, Vocabulary
from vrdjax.tasks.relation.metrics.relation import ranked

SMOOTHING = 1e-3


def predicate_frequencies(counts: Iterable[tuple[Triplet, int]], vocabulary: Vocabulary) -> Floats:
    """[subject class, object class, predicate]: p(predicate | classes), or 0 for unseen pairs."""
    classes, predicates = vocabulary.class_index, vocabulary.predicate_index
    table = np.zeros((len(classes), len(classes), len(predicates)), np.float32)
    for (subject, predicate, target), count in counts:
        table[classes[subject], classes[target], predicates[predicate]] = count
    frequencies: Floats = table / np.maximum(table.sum(axis=-1, keepdims=True), 1)
    return frequencies


def prior_relations(
    video: Video, frequencies: Floats, vocabulary: Vocabulary, limit: int = 200
) -> list[Relation]:
    """The baseline that knows only the classes."""
    relations = []
    for subject, target in itertools.permutations(video.tracklets, 2):
        if span := overlap(subject.span, target.span):
            classes = vocabulary.class_index
            row = frequencies[classes[subject.category], classes[target.category]]
            row = row * subject.score * target.score
            relations += [
                Relation(subject, vocabulary.predicates[k], target, *span, float(row[k]))
                for k in np.flatnonzero(row)
            ]
    return ranked(relations)[:limit]
