"""Weights that depend on the vocabulary: started from the data, or carried to another one."""

from collections.abc import Sequence

import numpy as np

from vrdjax.structures import Vocabulary, plain_name
from vrdjax.tasks.relation.data.records import VideoStatistics
from vrdjax.tasks.relation.frequency import SMOOTHING, predicate_frequencies
from vrdjax.tasks.relation.words import shared_words
from vrdjax.training.task import Weights

# For each such weight, what its axes run over.
VOCABULARY_AXES = {
    "encoder/words": ("class", None),
    "frequency_bias": ("class", "class", "predicate"),
    "classifier/second/kernel": (None, "predicate"),
    "classifier/second/bias": ("predicate",),
    "classes": (None, "class", None),
    "by_predicate/kernel": (None, "predicate"),
    "by_predicate/bias": ("predicate",),
    "by_word/kernel": (None, "word"),
    "by_word/bias": ("word",),
}


def from_data(
    random: Weights, vocabulary: Vocabulary, statistics: VideoStatistics, split: str
) -> Weights:
    weights = {name: np.array(array) for name, array in random.items()}
    if "frequency_bias" in weights:
        frequencies = predicate_frequencies(statistics.triplet_counts[split], vocabulary)
        weights["frequency_bias"][..., : frequencies.shape[-1]] = np.log(frequencies + SMOOTHING)
    if "encoder/words" in weights:
        for name, vector in statistics.word_vectors.items():
            weights["encoder/words"][vocabulary.class_index[name]] = vector
    return weights


def transferred(
    weights: Weights,
    vocabulary: Vocabulary,
    source: Weights,
    source_vocabulary: Vocabulary,
    by_name: bool = False,
) -> tuple[Weights, list[str]]:
    """`weights` with the source's put in, by name; and the weights of which nothing fitted.

    If classes enter `by_name`, no axis runs over them.
    """
    names = {
        "class": (vocabulary.classes, source_vocabulary.classes),
        "predicate": (vocabulary.predicates, source_vocabulary.predicates),
        "word": (shared_words(vocabulary.predicates), shared_words(source_vocabulary.predicates)),
    }
    weights, fresh = {name: np.array(array) for name, array in weights.items()}, []
    for name, array in weights.items():
        axes = VOCABULARY_AXES.get(name, (None,) * array.ndim)
        axes = tuple(None if by_name and axis == "class" else axis for axis in axes)
        old = source.get(name)
        if old is None or any(
            not axis and a != b for axis, a, b in zip(axes, array.shape, old.shape, strict=True)
        ):
            fresh.append(name)
            continue
        places = [
            _common(*names[axis], has_background=size > len(names[axis][0]))
            if axis
            else (range(size), range(size))
            for axis, size in zip(axes, array.shape, strict=True)
        ]
        here, there = zip(*places, strict=True)
        array[np.ix_(*here)] = old[np.ix_(*there)]
    return weights, fresh


def _common(
    ours: Sequence[str], theirs: Sequence[str], has_background: bool
) -> tuple[Sequence[int], Sequence[int]]:
    """The positions, in each list, of the names that both have."""
    index = {plain_name(name): k for k, name in enumerate(theirs)}
    pairs = [
        (k, index[plain_name(name)]) for k, name in enumerate(ours) if plain_name(name) in index
    ]
    pairs += [(-1, -1)] * has_background
    return [here for here, _ in pairs], [there for _, there in pairs]
