"""Relation detection and tagging, as the VRU challenge scores them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vrdjax.geometry import Floats, Integers, viou
from vrdjax.io.json_files import Json
from vrdjax.structures import Relation, Triplet
from vrdjax.tasks.relation.metrics.precision import MIN_OVERLAP, average_precision, take_best

RECALL_AT = (50, 100)
PRECISION_AT = (1, 5, 10)
SCORE_NAMES = ("mAP", *(f"R@{k}" for k in RECALL_AT), *(f"P@{k}" for k in PRECISION_AT))


class Tally(NamedTuple):
    """One video's part in the scores."""

    true_count: int
    average_precision: float
    hits_at: Sequence[int]
    precision_at: Sequence[float]
    by_predicate: dict[str, list[int]]  # its true relations, then its hits at each K


class Tallies(NamedTuple):
    """None where the video has no true relation of that kind, and so does not count."""

    overall: Tally | None
    zero_shot: Tally | None


def ranked(relations: Iterable[Relation]) -> list[Relation]:
    """By falling score; ties keep their order."""
    return sorted(relations, key=lambda relation: -relation.score)


def pair_overlap(guess: Relation, truth: Relation) -> float:
    """The smaller of the subject's and the object's vIoU, exact wherever it could be a hit."""
    subject = viou(guess.subject_boxes, guess.begin, truth.subject_boxes, truth.begin)
    if subject < MIN_OVERLAP:
        return subject
    return min(subject, viou(guess.object_boxes, guess.begin, truth.object_boxes, truth.begin))


def match(truths: Iterable[Relation], guesses: Sequence[Relation]) -> list[Relation | None]:
    """The true relation that each of the ranked guesses detects."""
    unmatched: dict[Triplet, list[Relation]] = defaultdict(list)
    for truth in truths:
        unmatched[truth.triplet].append(truth)
    return [take_best(guess, unmatched[guess.triplet], pair_overlap) for guess in guesses]


def tally_video(
    truths: Sequence[Relation], guesses: Iterable[Relation], unseen: Collection[Triplet] = ()
) -> Tallies:
    """`unseen` holds the triplets that occur in the split and never in training."""
    guesses = ranked(guesses)
    true = [truth.triplet for truth in truths]
    guessed = [
        (guess.triplet, truth is not None)
        for guess, truth in zip(guesses, match(truths, guesses), strict=True)
    ]
    # Matching is within a triplet, so leaving other triplets out changes no match.
    return Tallies(
        _tally(true, guessed),
        _tally([t for t in true if t in unseen], [g for g in guessed if g[0] in unseen]),
    )


def _tally(true: list[Triplet], guessed: list[tuple[Triplet, bool]]) -> Tally | None:
    if not true:
        return None
    hits = np.array([hit for _, hit in guessed], bool)
    true_tags = set(true)
    tags = [tag in true_tags for tag in dict.fromkeys(triplet for triplet, _ in guessed)]
    by_predicate = {
        name: [count, *(sum(hit and tag[1] == name for tag, hit in guessed[:k]) for k in RECALL_AT)]
        for name, count in Counter(predicate for _, predicate, _ in true).items()
    }
    return Tally(
        len(true),
        average_precision(hits, len(true)),
        [int(hits[:k].sum()) for k in RECALL_AT],
        [sum(tags[:k]) / max(len(tags[:k]), 1) for k in PRECISION_AT],
        by_predicate,
    )


def relation_scores(videos: Sequence[Tallies]) -> Json:
    """Percentages. Empty if no video has a true relation."""
    scores: Json = _scores([video.overall for video in videos if video.overall])
    if zero_shot := _scores([video.zero_shot for video in videos if video.zero_shot]):
        scores["zero_shot"] = zero_shot
    return scores


def _scores(tallies: Sequence[Tally]) -> dict[str, float]:
    if not tallies:
        return {}
    values = weighted_scores(tallies, np.ones(len(tallies)))
    totals: dict[str, Integers] = defaultdict(lambda: np.zeros(1 + len(RECALL_AT), int))
    for tally in tallies:
        for name, counts in tally.by_predicate.items():
            totals[name] += counts
    recalls = 100 * np.mean([each[1:] / each[0] for _, each in sorted(totals.items())], axis=0)
    mean_recall = {f"mR@{k}": recall for k, recall in zip(RECALL_AT, recalls.tolist(), strict=True)}
    return dict(zip(SCORE_NAMES, values.tolist(), strict=True)) | mean_recall


def weighted_scores(tallies: Sequence[Tally], weights: Floats | Integers) -> Floats:
    """[..., score], with each video counted as often as `weights[..., video]` says."""
    true_count, precision, hits_at, precision_at = map(
        np.array, zip(*(each[:-1] for each in tallies), strict=True)
    )
    videos, relations = weights.sum(axis=-1, keepdims=True), weights @ true_count[:, None]
    parts = [
        weights @ precision[:, None] / videos,
        weights @ hits_at / relations,
        weights @ precision_at / videos,
    ]
    return 100 * np.concatenate(parts, axis=-1)
