"""From the queries' outputs to a video's relations (section 4.2)."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Float, Int

from vrdjax.structures import Relation, Video, Vocabulary
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import InferenceConfig
from vrdjax.tasks.relation.head import Found, Request
from vrdjax.tasks.relation.metrics.relation import ranked
from vrdjax.tasks.relation.queries.model import BACKGROUND, Outputs


class Triplets(NamedTuple):
    """Best first. Unused places have a score of minus infinity."""

    subject: Int[Any, " triplet"]  # index of a tracklet
    predicate: Int[Any, " triplet"]
    object: Int[Any, " triplet"]
    score: Float[Any, " triplet"]
    probability: Float[Any, " triplet"]  # of the predicate alone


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
    columns = code.ravel(), -score.ravel(), probability.ravel()
    code, negated, probability = jax.lax.sort(columns, num_keys=2)
    score = jnp.where(jnp.diff(code, prepend=-1) == 0, -jnp.inf, -negated)
    score, best = jax.lax.top_k(score, min(config.relations_per_video, len(score)))
    pair, predicate = jnp.divmod(code[best], predicates)
    return Triplets(pair // size, predicate, pair % size, score, probability[best])


def to_relations(
    video: Video, triplets: Triplets, vocabulary: Vocabulary, request: Request
) -> Found:
    """A relation lasts for all the frames that its two tracklets share."""
    events, ranking = [], []
    columns = (each[triplets.score > -np.inf].tolist() for each in triplets)
    for first, number, second, score, probability in zip(*columns, strict=True):
        subject, predicate, target = (
            video.tracklets[first],
            vocabulary.predicates[number],
            video.tracklets[second],
        )
        span = max(subject.begin, target.begin), min(subject.end, target.end)
        if predicate in request.predicates:
            if probability >= request.threshold:
                events.append(Relation(subject, predicate, target, *span, probability))
            if probability >= request.least_ranked:
                ranking.append(Relation(subject, predicate, target, *span, score))
    return Found(ranked(events), ranking)
