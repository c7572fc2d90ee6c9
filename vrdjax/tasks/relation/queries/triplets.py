"""From the queries' outputs to a video's relations (section 4.2), and ensembles (Ens-k)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Float, Int

from vrdjax.structures import Relation, Tracklet, Video, Vocabulary
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import InferenceConfig
from vrdjax.tasks.relation.metrics.relation import ranked
from vrdjax.tasks.relation.queries.model import BACKGROUND, Outputs


class Triplets(NamedTuple):
    """Best first. Unused places have a score of minus infinity."""

    subject: Int[Any, " triplet"]  # index of a tracklet
    predicate: Int[Any, " triplet"]
    object: Int[Any, " triplet"]
    part: Float[Any, "triplet 2"]  # begin and end, in fractions of the frames that both share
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
    whole = jnp.tile(jnp.array([0.0, 1.0]), (len(score), 1))
    return Triplets(pair // size, predicate, pair % size, whole, score)


def to_relations(video: Video, triplets: Triplets, vocabulary: Vocabulary) -> list[Relation]:
    tracklets, names = video.tracklets, vocabulary.predicates
    subject, predicate, target, part, score = (each[triplets.score > -np.inf] for each in triplets)
    spans = np.array([each.span for each in tracklets], int).reshape(-1, 2)[[subject, target]]
    first, last = spans[..., 0].max(axis=0), spans[..., 1].min(axis=0)
    begin, end = first + np.rint(part.T * (last - first)).astype(int)
    begin = np.minimum(begin, last - 1)
    subjects, objects = ([tracklets[k] for k in each.tolist()] for each in (subject, target))
    rest = (each.tolist() for each in (begin, np.maximum(end, begin + 1), score))
    return list(map(Relation, subjects, [names[k] for k in predicate.tolist()], objects, *rest))


def merge_members(
    members: Sequence[Sequence[Relation]], limit: int, shares: Sequence[float]
) -> list[Relation]:
    """Pool the members' relations, and average those of one pair and predicate that coincide.

    A member that lacks a relation counts with the lowest score that it gave any.
    """
    floors = [min((each.score for each in member), default=0.0) for member in members]
    groups: dict[tuple[Tracklet, str, Tracklet], list[dict[int, Relation]]] = defaultdict(list)
    pooled = [(number, each) for number, member in enumerate(members) for each in member]
    for number, each in sorted(pooled, key=lambda pair: -pair[1].score):
        alike = groups[each.subject, each.predicate, each.object]
        group = next((g for g in alike if number not in g and _coincide(g, each)), None)
        if group is None:
            alike.append({number: each})
        else:
            group[number] = each

    merged = []
    for key, alike in groups.items():
        for group in alike:
            begin, end = np.mean([(r.begin, r.end) for r in group.values()], axis=0) + 0.5
            scores = [group[k].score if k in group else floor for k, floor in enumerate(floors)]
            merged.append(Relation(*key, int(begin), int(end), float(np.dot(scores, shares))))
    return ranked(merged)[:limit]


def _coincide(group: dict[int, Relation], other: Relation) -> bool:
    best = next(iter(group.values()))
    shared = min(best.end, other.end) - max(best.begin, other.begin)
    return 2 * shared >= max(best.end, other.end) - min(best.begin, other.begin)
