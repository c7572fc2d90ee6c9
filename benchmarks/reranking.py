"""Re-ranking, mAP and CMC against torchreid's, on the same distances of generated embeddings."""

import pathlib
import resource
import runpy
import time
from typing import Any

import numpy as np

from benchmarks.processes import call
from vrdjax.tasks.reid.metrics import RANKS, retrieval_scores
from vrdjax.tasks.reid.reranking import reranked


def generated(total: int, seed: int = 0) -> tuple[Any, Any, Any]:
    """Euclidean distances among all the pictures; and their identities and cameras."""
    rng = np.random.default_rng(seed)
    identities, cameras = rng.integers(total // 16, size=total), rng.integers(6, size=total)
    points = rng.normal(size=(total // 16, 128))[identities] + rng.normal(0, 1.6, (total, 128))
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    distances = points @ (-2 * points).T
    distances += 2
    return np.sqrt(distances.clip(0, out=distances), out=distances), identities, cameras


def measure(checkout: str, queries: int, gallery: int, out: str) -> dict[str, Any]:
    """torchreid's, from its checkout; or with none, ours."""
    distances, *labels = generated(queries + gallery)
    first, rest, held = slice(queries), slice(queries, None), _megabytes()
    if checkout:
        peer = runpy.run_path(f"{checkout}/torchreid/utils/rerank.py")["re_ranking"]
    start = time.perf_counter()
    if checkout:
        result = peer(distances[first, rest], distances[first, first], distances[rest, rest])
    else:
        result = reranked(lambda rows: distances[rows] ** 2, queries, len(distances))
    figures = {"seconds": time.perf_counter() - start, "megabytes": _megabytes() - held}
    np.save(out, result)

    if checkout:
        peer = runpy.run_path(f"{checkout}/torchreid/metrics/rank.py")["eval_market1501"]
    start = time.perf_counter()
    if checkout:
        cmc, mean = peer(result, *(each[part] for each in labels for part in (first, rest)), 20)
        scores = [100 * float(each) for each in (mean, *(cmc[k - 1] for k in RANKS))]
    else:
        names = ([each[part].astype(str).tolist() for each in labels] for part in (first, rest))
        scores = list(retrieval_scores(result, *names).values())
    return figures | {"scoring": time.perf_counter() - start, "scores": scores}


def compare(scratch: pathlib.Path, checkout: pathlib.Path) -> None:
    for size in [(300, 1600), (3000, 16000)]:
        files = scratch / "ours.npy", scratch / "theirs.npy"
        ours, theirs = (
            call(__name__, "measure", c, *size, f)
            for c, f in zip(("", checkout), files, strict=True)
        )
        difference = np.abs(np.load(files[0]) - np.load(files[1])).max()
        print(f"re-ranking {size[0]} queries against {size[1]}: they differ by {difference:.1e}")
        for key in ("seconds", "megabytes", "scoring"):
            ratio = theirs[key] / max(ours[key], 1e-3)
            print(f"  {key}: {ours[key]:.2f}; torchreid {theirs[key]:.2f}; {ratio:.1f} x")
        print(
            "  mAP and CMC: {}; torchreid {}".format(
                *np.round([ours["scores"], theirs["scores"]], 4)
            )
        )


def _megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
