"""One list of relations from several models' (the paper's Ens-k)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vrdjax.geometry import overlap
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.head import Found
from vrdjax.tasks.relation.metrics.relation import ranked


def merge_members(members: Sequence[Found], shares: Sequence[float]) -> Found:
    """A member that lacks a guess counts with its lowest score; one that lacks an event, with 0."""
    rankings = [each.ranking for each in members]
    floors = [min((each.score for each in ranking), default=0.0) for ranking in rankings]
    taken: dict[tuple[Tracklet, str, Tracklet], list[Relation]] = defaultdict(list)
    for each in _averaged([each.events for each in members], shares, [0.0] * len(members)):
        alike = taken[each.subject, each.predicate, each.object]
        if not any(overlap((r.begin, r.end), (each.begin, each.end)) for r in alike):
            alike.append(each)
    events = ranked(each for alike in taken.values() for each in alike)
    return Found(events, _averaged(rankings, shares, floors)[: max(map(len, rankings))])


def _averaged(
    members: Sequence[Sequence[Relation]], shares: Sequence[float], floors: Sequence[float]
) -> list[Relation]:
    """Pool the members' relations, and average those of one pair and predicate that coincide."""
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
    return ranked(merged)


def _coincide(group: dict[int, Relation], other: Relation) -> bool:
    best = next(iter(group.values()))
    shared = min(best.end, other.end) - max(best.begin, other.begin)
    return 2 * shared >= max(best.end, other.end) - min(best.begin, other.begin)
