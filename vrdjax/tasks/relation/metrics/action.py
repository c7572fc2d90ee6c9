"""Action detection, as the VRU challenge scores it.

An action is its subject's tracklet, with the verb as the category.
"""

from collections.abc import Collection, Iterable, Sequence

from vrdjax.geometry import viou
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.metrics.precision import ClassRanking, average_precision, take_best


def actions_in(relations: Iterable[Relation], verbs: Collection[str]) -> list[Tracklet]:
    return [
        Tracklet(each.predicate, each.begin, each.subject_boxes, each.score)
        for each in relations
        if each.predicate in verbs
    ]


def action_scores(
    videos: Iterable[tuple[Sequence[Tracklet], Sequence[Tracklet]]],
) -> dict[str, float]:
    """From each video's (true, predicted) actions."""
    ranking = ClassRanking()
    for truths, guesses in videos:
        unmatched = list(truths)
        ranking.add(
            (truth.category for truth in truths),
            (
                (guess.category, guess.score, take_best(guess, unmatched, _overlap) is not None)
                for guess in sorted(guesses, key=lambda guess: -guess.score)
            ),
        )
    return {"mAP": ranking.mean_precision(average_precision)} if ranking.true_counts else {}


def _overlap(guess: Tracklet, truth: Tracklet) -> float:
    if guess.category != truth.category:
        return 0.0
    return viou(guess.boxes, guess.begin, truth.boxes, truth.begin)
