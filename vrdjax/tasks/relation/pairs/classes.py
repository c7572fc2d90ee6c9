"""How a tracklet's class enters the pair head: as probabilities of known classes, or as a name."""

import functools
from collections.abc import Sequence

import numpy as np

from vrdjax.geometry import Floats
from vrdjax.structures import Tracklet, plain_name
from vrdjax.tasks.relation.batch import class_probabilities
from vrdjax.tasks.relation.config import PairConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.names import NAME_DIM, name_vectors, text_of

TEMPERATURE = 0.07  # of the similarities by which a new name leans towards the classes trained on
FAMILIAR = 0.5  # the similarity to one of them from which a name counts in full
# MiniLM knows rare words by their spelling, and people by what they do.
KINDS = {
    "person": "adult child kid toddler baby man woman boy girl people human pedestrian cyclist "
    "biker rider driver passenger worker player skier surfer skater customer patient student",
    "motorcycle": "moped scooter motor_scooter vespa",
    "backpack": "rucksack knapsack",
    "handbag": "purse tote",
    "chair": "stool seat",
    "couch": "settee",
    "cup": "mug tumbler beaker",
    "bottle": "flask",
    "umbrella": "parasol",
}


class ClassInputs:
    def __init__(self, config: PairConfig, metadata: VideoMetadata) -> None:
        self.metadata, self.by_name = metadata, config.classes == "names"
        self.dim = NAME_DIM if self.by_name else len(metadata.vocabulary.classes)
        self._vectors: dict[str, Floats] = {}

    def __call__(self, tracklets: Sequence[Tracklet]) -> Floats:
        if not self.by_name:
            return class_probabilities(tracklets, self.metadata.vocabulary)
        if new := sorted({each.category for each in tracklets} - self._vectors.keys()):
            self._vectors.update(zip(new, self._of_names(new), strict=True))
        return np.array([self._vectors[t.category] for t in tracklets], np.float32).reshape(
            -1, self.dim
        )

    def _of_names(self, names: list[str]) -> Floats:
        """A new name leans towards the classes like it, and is fainter the less like any it is."""
        known = list(map(self._trained_name, names))
        texts = [k or name for k, name in zip(known, names, strict=True)]
        vectors = name_vectors(texts, self.metadata.name_vectors)
        for vector in (vector for vector, k in zip(vectors, known, strict=True) if k is None):
            similarity = self._trained @ vector
            weights = np.exp(similarity / TEMPERATURE)
            vector += 2 * (weights / weights.sum()) @ self._trained
            vector *= min(similarity.max() / FAMILIAR, 1) / np.linalg.norm(vector)
        return vectors

    def _trained_name(self, name: str) -> str | None:
        vocabulary, plain = self.metadata.vocabulary, plain_name(text_of(name))
        kind = next((k for k, others in KINDS.items() if plain in others.split()), name)
        return next(filter(None, map(vocabulary.class_named, (name, plain, kind))), None)

    @functools.cached_property
    def _trained(self) -> Floats:
        return name_vectors(self.metadata.vocabulary.classes, self.metadata.name_vectors)
