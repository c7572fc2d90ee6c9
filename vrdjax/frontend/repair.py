"""What can be mended offline: duplicate boxes on one object, and one object's track in pieces."""

import bisect
import dataclasses
from collections.abc import Sequence

import numpy as np

from vrdjax.geometry import Boxes, Floats, iou
from vrdjax.structures import APPEARANCE_POINTS, Detections, Track, Tracklet

SAME_BOX, SAME_BOX_AND_CLASS = 0.9, 0.7  # IoU
SAME_TRACK = 0.6  # the mean likeness of two tracks' boxes, over the shorter one's whole life
SAME_SIDE = 0.125  # of the larger box
LONGEST_BREAK, LONGEST_OVERLAP, PACE = 1.5, 0.35, 0.5  # seconds; the last gives a track's velocity
FARTHEST = 0.7  # of its size, between where a track was going and where the next begins
GROWTH = 1.8  # the most by which its size may change meanwhile


def without_duplicates(detections: Detections) -> Detections:
    """Non-maximum suppression."""
    names = np.array(detections.categories)
    limit = np.where(names[:, None] == names, SAME_BOX_AND_CLASS, SAME_BOX)
    is_same, kept = iou(detections.boxes[:, None], detections.boxes) > limit, list[int]()
    for row in np.argsort(-detections.scores, kind="stable").tolist():
        if not is_same[row, kept].any():
            kept.append(row)
    return detections.where(np.array(sorted(kept), int))


def repaired(tracklets: Sequence[Tracklet], fps: float, cuts: Sequence[int] = ()) -> list[Tracklet]:
    """Numbered from 1, in the order in which they begin. `cuts` are the first frames of shots."""
    pieces = _distinct(sorted(tracklets, key=lambda each: each.begin))
    begins, links = [each.begin for each in pieces], []
    for first, before in enumerate(pieces):
        next_cut = bisect.bisect_right(cuts, before.begin)
        latest = min([before.end + LONGEST_BREAK * fps, *cuts[next_cut : next_cut + 1]])
        earliest = max(before.end - LONGEST_OVERLAP * fps, before.begin + 1)
        for second in range(
            bisect.bisect_left(begins, earliest), bisect.bisect_left(begins, latest)
        ):
            if (distance := _distance(before, pieces[second], fps)) < FARTHEST:
                links.append((distance, first, second))
    following: dict[int, int] = {}
    followers = set()
    for _, first, second in sorted(links):
        if first not in following and second not in followers:
            following[first] = second
            followers.add(second)
    whole: list[Tracklet] = []
    for first in sorted(set(range(len(pieces))) - followers):
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        whole.append(_joined([pieces[k] for k in chain], len(whole) + 1))
    return whole


def _distinct(tracklets: list[Tracklet]) -> list[Tracklet]:
    """They come in the order in which they begin."""
    live: list[Tracklet] = []
    copies = set()
    for each in tracklets:
        live = [other for other in live if other.end > each.begin and other not in copies]
        for other in (other for other in live if other.category == each.category):
            shorter = min(each, other, key=lambda t: len(t.boxes))
            span = each.begin, min(each.end, other.end)
            likeness = _likeness(each.boxes_in(*span), other.boxes_in(*span))
            if likeness.sum() > SAME_TRACK * len(shorter.boxes):
                copies.add(shorter)
        live.append(each)
    return [each for each in tracklets if each not in copies]


def _likeness(first: Boxes, second: Boxes) -> Floats:
    """Their IoU; or 1 if they share three sides, as an object and a part of it do."""
    size = np.maximum(first[:, 2:] - first[:, :2], second[:, 2:] - second[:, :2])
    shared = (np.abs(first - second) < SAME_SIDE * np.tile(size, 2)).sum(axis=1)
    return np.where(shared >= 3, 1, iou(first, second))


def _distance(before: Tracklet, after: Tracklet, fps: float) -> float:
    """In their size, when each is carried to the other at its own velocity."""
    if before.category != after.category or after.end <= before.end:
        return np.inf
    count = max(round(PACE * fps), 2)
    ends = before.boxes[-count:], after.boxes[:count]
    sizes = np.maximum([(each[:, 2:] - each[:, :2]).mean(axis=0) for each in ends], 1)
    if np.abs(np.log(sizes[0] / sizes[1])).max() > np.log(GROWTH):
        return np.inf
    first, second = ((each[:, :2] + each[:, 2:]) / 2 for each in ends)

    def missed(centres: Floats) -> float:
        velocity = (centres[-1] - centres[0]) / max(len(centres) - 1, 1)
        offset = second[0] - first[-1] - velocity * (after.begin - before.end + 1)
        return float(np.linalg.norm(offset / sizes.mean(axis=0)))

    return (missed(first) + missed(second)) / 2


def _joined(chain: list[Tracklet], number: int) -> Tracklet:
    if len(chain) == 1:
        return dataclasses.replace(chain[0], id=number)
    frames, rows = np.unique(np.concatenate([np.arange(*t.span) for t in chain]), return_index=True)
    shares = np.array([len(each.boxes) for each in chain]) / sum(len(each.boxes) for each in chain)
    probabilities: dict[str, float] = {}
    for each, share in zip(chain, shares.tolist(), strict=True):
        for name, value in (each.probabilities or {}).items():
            probabilities[name] = min(probabilities.get(name, 0) + share * value, 1)
    appearance = None
    if all(each.appearance is not None for each in chain):
        counts = np.ceil(shares * 2 * APPEARANCE_POINTS).astype(int).tolist()
        appearance = np.vstack([t.appearance_at(k) for t, k in zip(chain, counts, strict=True)])
    boxes, score = (
        np.vstack([t.boxes for t in chain])[rows],
        float(shares @ [t.score for t in chain]),
    )
    return Track(
        chain[0].category, frames, boxes, min(score, 1), number, appearance, probabilities or None
    ).filled()
