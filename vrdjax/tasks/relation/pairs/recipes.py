"""Predicates that a model was not trained on, composed from those that it was."""

import functools
from typing import NamedTuple

import numpy as np

from vrdjax.geometry import Floats, sigmoid
from vrdjax.tasks.relation.names import name_vectors, text_of

ANY = "any_"  # `any_walk` is true whenever a label with the word `walk` is
FILLERS = {"a", "an", "at", "from", "is", "of", "the", "to"}
BARE_WORD = 0.1  # the share of the labels with a word, such as `left`, that are that word alone


class Recipe(NamedTuple):
    """Its probability is the product of its parts' and the factor."""

    parts: tuple[int, ...]
    factor: float = 1.0

    def logits(self, logits: Floats) -> Floats:
        probability = (self.factor * sigmoid(logits[..., self.parts]).prod(axis=-1)).clip(
            1e-7, 1 - 1e-7
        )
        return np.log(probability / (1 - probability))


@functools.lru_cache(1024)
def recipe_for(name: str, predicates: tuple[str, ...]) -> Recipe:
    """Its words go to the longest known phrases; any left over, to the nearest in meaning."""
    if name in predicates:
        return Recipe((predicates.index(name),))
    general_last = sorted(range(len(predicates)), key=lambda k: predicates[k].startswith(ANY))
    phrases = {text_of(predicates[k].removeprefix(ANY)): k for k in general_last}
    words, parts, unknown = text_of(name).split(), [], []
    while words:
        count = next((n for n in range(len(words), 0, -1) if " ".join(words[:n]) in phrases), 0)
        if count:
            parts.append(phrases[" ".join(words[:count])])
        elif words[0] not in FILLERS:
            unknown.append(words[0])
        words = words[count or 1 :]
    factor = 1.0
    if unknown or not parts:
        similarity = name_vectors(list(phrases)) @ name_vectors([" ".join(unknown) or name])[0]
        parts.append(list(phrases.values())[similarity.argmax()])
        factor = float(similarity.max()) ** 2
    if len(parts) == 1 and predicates[parts[0]].startswith(ANY):
        factor *= BARE_WORD
    return Recipe(tuple(parts), factor)
