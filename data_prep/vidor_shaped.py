"""Generated records with VidOR's names and sizes, for benchmarks and for trying a cluster."""

import functools

import numpy as np
from vrdjax.data_prep.vidor import TRACK_FILTER

from vrdjax.geometry import Floats, overlap
from vrdjax.io.files import PathLike
from vrdjax.structures import APPEARANCE_POINTS, Relation, Stretch, Tracklet, Video
from vrdjax.tasks.relation.data.label_lists import VIDOR_PREDICATES
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.class_lists import VIDOR_CLASSES

WIDTH, HEIGHT = 640, 480
VALIDATION_SHARE = 835 / 7000


def prepare(
    out: PathLike, count: int = 7000, appearance_dim: int = 1024, seed: int = 0
) -> dict[str, int]:
    """`count` videos for training, and VidOR's share more for validation."""
    total = count + max(round(count * VALIDATION_SHARE), 1)
    splits = {"training": range(count), "validation": range(count, total)}
    return write_records(
        out, splits, lambda k: (generate(k, appearance_dim, seed), 0), appearance_dim, TRACK_FILTER
    )


def generate(number: int, appearance_dim: int = 1024, seed: int = 0) -> Video:
    """About 1,040 frames, 30 tracklets and 35 relations, each with a long tail."""
    rng = np.random.default_rng([seed, number])
    frames = int(np.clip(rng.lognormal(6.75, 0.63), 90, 5400))
    count = int(np.clip(rng.lognormal(3.1, 0.8), 3, TRACK_FILTER.best))
    annotated = min(count, int(rng.integers(3, 8)))
    tracklets = tuple(
        _tracklet(rng, k, frames, k < annotated, appearance_dim) for k in range(count)
    )

    relations = []
    for _ in range(max(round(rng.lognormal(3.23, 0.8)), 1)):
        subject, target = (tracklets[k] for k in rng.choice(annotated, 2, replace=False))
        first, last = overlap(subject.span, target.span) or subject.span
        begin, end = sorted(rng.choice(np.arange(first, last + 1), 2, replace=False).tolist())
        # The subject's class decides which predicates are likely, so there is something to learn.
        kind = VIDOR_CLASSES.index(subject.category) + int(rng.geometric(0.15))
        predicate = VIDOR_PREDICATES[kind % len(VIDOR_PREDICATES)]
        relations.append(Relation(subject, predicate, target, begin, end))
    whole = Stretch(0, frames, tuple((k, k) for k in range(annotated)))
    annotation = tracklets[:annotated], tuple(relations), (whole,)
    return Video(f"{number:07d}", WIDTH, HEIGHT, frames, tracklets, 30.0, *annotation)


def _tracklet(
    rng: np.random.Generator, number: int, frames: int, is_annotated: bool, appearance_dim: int
) -> Tracklet:
    share = rng.uniform(0.6, 1) if is_annotated else rng.beta(1, 3)
    length = max(int(share * frames), TRACK_FILTER.min_detections)
    centre = rng.uniform(100, 400, 2) + rng.normal(0, 1.5, (length, 2)).cumsum(axis=0)
    half = rng.uniform(20, 100, 2)
    boxes = np.concatenate([centre - half, centre + half], axis=1).round()
    category = int(rng.integers(len(VIDOR_CLASSES)))
    appearance = None
    if appearance_dim:
        noise = rng.random((APPEARANCE_POINTS, appearance_dim), np.float32) - 0.5
        appearance = (_looks(appearance_dim)[category] + noise).astype(np.float16)
    score = rng.uniform(0.8, 1) if is_annotated else rng.uniform(0.4, 0.8)
    begin = int(rng.integers(frames - length + 1))
    return Tracklet(VIDOR_CLASSES[category], begin, boxes, score, number, appearance)


@functools.cache
def _looks(dim: int) -> Floats:
    return np.random.default_rng(0).standard_normal((len(VIDOR_CLASSES), dim), np.float32)
