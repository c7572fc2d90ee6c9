"""Re-identification's mAP and CMC, by the protocol of Market-1501."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from vrdjax.geometry import Floats
from vrdjax.progress import note

RANKS = 1, 5, 10, 20

# Some pictures' identities and cameras. An empty one is like no other.
Labels: TypeAlias = tuple[Sequence[str], Sequence[str]]


def retrieval_scores(distances: Floats, query: Labels, gallery: Labels) -> dict[str, float]:
    """In percent, over the queries that have a match. A match loses every tie.

    A gallery picture with the query's identity and camera is ignored. One at an infinite distance
    is never found.
    """
    identities, cameras = gallery
    if len({*cameras, *query[1]}) == 1 and cameras[0]:
        note("every picture is from one camera, so matches from the query's own camera count")
        query = query[0], [""] * len(query[0])
    matches: dict[str, list[int]] = {}
    for number, identity in enumerate(identities):
        matches.setdefault(identity, []).append(number)
    precisions, first_ranks = [], []
    for row, identity, camera in zip(distances, *query, strict=True):
        same = matches.get(identity, []) if identity else []
        wanted = np.sort(row[[k for k in same if not camera or cameras[k] != camera]])
        if len(wanted):
            found = np.arange(1, len(wanted) + 1)
            ranks = found + np.searchsorted(np.sort(np.delete(row, same)), wanted, side="right")
            ranks = np.where(np.isfinite(wanted), ranks, np.inf)
            precisions.append((found / ranks).mean())
            first_ranks.append(ranks[0])
    if not precisions:
        return {}
    if unmatched := len(distances) - len(precisions):
        note(f"{unmatched} queries have no match from another camera, and are not counted")
    cmc = {f"rank-{k}": 100 * float(np.less_equal(first_ranks, k).mean()) for k in RANKS}
    return {"mAP": 100 * float(np.mean(precisions)), **cmc}
