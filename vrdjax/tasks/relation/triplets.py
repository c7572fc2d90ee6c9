"""From the queries' outputs to a video's relations (section 4.2), and ensembles (Ens-k)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Float, Int

from vrdjax.metrics.relation import ranked
from vrdjax.structures import Relation, Tracklet, Video, Vocabulary
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import InferenceConfig
from vrdjax.tasks.relation.model import BACKGROUND, Outputs


class Triplets(NamedTuple):
    """Best first. Unused places have a score of minus infinity."""

    subject: Int[Any, " triplet"]  # index of a tracklet
    predicate: Int[Any, " triplet"]
    object: Int[Any, " triplet"]
    score: Float[Any, " triplet"]


def top_triplets(outputs: Outputs, tracklets: Tracklets, config: InferenceConfig) -> Triplets:
    """Each query's best predicates; of those with one pair and predicate, the best alone."""
    probabilities = jnp.exp(outputs.log_probabilities[:, :BACKGROUND])
    count = min(config.predicates_per_query, probabilities.shape[-1])
    probability, predicate = jax.lax.top_k(probabilities, count)

    subject, target = outputs.pairs
    subject_score, object_score = tracklets.score[outputs.pairs][..., None]
    if config.score == "mean":
        score = (subject_score + probability + object_score) / 3
    else:
        score = subject_score * probability * object_score
    spans = tracklets.span[outputs.pairs]
    is_possible = (subject != target) & (spans[..., 0].max(axis=0) < spans[..., 1].min(axis=0))
    score = jnp.where(is_possible[:, None], score, -jnp.inf)

    size, predicates = tracklets.valid.shape[0], probabilities.shape[-1]
    code = (subject * size + target)[:, None] * predicates + predicate
    code, negated = jax.lax.sort((code.ravel(), -score.ravel()), num_keys=2)
    score = jnp.where(jnp.diff(code, prepend=-1) == 0, -jnp.inf, -negated)
    score, best = jax.lax.top_k(score, min(config.relations_per_video, len(score)))
    pair, predicate = jnp.divmod(code[best], predicates)
    return Triplets(pair // size, predicate, pair % size, score)


def to_relations(video: Video, triplets: Triplets, vocabulary: Vocabulary) -> list[Relation]:
    """A relation lasts as long as both of its tracklets."""
    tracklets, names = video.tracklets, vocabulary.predicates
    begins, ends = [each.begin for each in tracklets], [each.end for each in tracklets]
    used = triplets.score > -float("inf")
    return [
        Relation(
            tracklets[s],
            names[p],
            tracklets[o],
            max(begins[s], begins[o]),
            min(ends[s], ends[o]),
            score,
        )
        for s, p, o, score in zip(*(column[used].tolist() for column in triplets), strict=True)
    ]


def merge_members(members: Sequence[Sequence[Relation]], limit: int) -> list[Relation]:
    """Pool the members' triplets, and average the scores of equal ones.

    A member that lacks a triplet counts with the lowest score that it gave any.
    """
    floors = [min((each.score for each in member), default=0.0) for member in members]
    margins: dict[tuple[Tracklet, str, Tracklet, int, int], float] = defaultdict(float)
    for member, floor in zip(members, floors, strict=True):
        for each in member:
            key = each.subject, each.predicate, each.object, each.begin, each.end
            margins[key] += each.score - floor
    merged = (
        Relation(*key, (sum(floors) + margin) / len(members)) for key, margin in margins.items()
    )
    return ranked(merged)[:limit]
