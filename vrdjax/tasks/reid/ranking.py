"""From every picture's embedding to the distances between the queries and the gallery."""

from collections.abc import Iterable

import numpy as np

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.tasks.reid import reranking
from vrdjax.tasks.reid.config import InferenceConfig
from vrdjax.tasks.reid.data import Person


def ranked(
    embedded: Iterable[tuple[str, Floats]], config: InferenceConfig
) -> tuple[list[Person], list[Person], Floats]:
    """The queries, the gallery and their distances, from each picture's id and unit vector."""
    by_id = dict(embedded)
    ids = sorted(by_id, key=lambda each: (not Person.of(each).is_query, each))
    people = list(map(Person.of, ids))
    count = sum(person.is_query for person in people)
    if count in (0, len(people)):
        raise InputError("the split needs both queries and a gallery; use the test split")
    embeddings = np.stack([by_id.pop(each) for each in ids])
    if config.expand:
        embeddings = reranking.expanded(embeddings, config.expand)
    if config.rerank:
        squared = reranking.between_unit_vectors(embeddings)
        distances = reranking.reranked(
            squared, count, len(people), config.k1, config.k2, config.original
        )
    else:
        distances = 2 - 2 * (embeddings[:count] @ embeddings[count:].T)
    if config.multi_shot != "off":
        groups = [_group(person, config.multi_shot == "camera") for person in people[:count]]
        distances = reranking.pooled(distances, groups)
    return people[:count], people[count:], distances


def _group(query: Person, by_camera: bool) -> str:
    return f"{query.identity}/{query.camera * by_camera}" if query.identity else query.name
