"""Generated scenes in a park, whose relations follow from motion and appearance."""

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from vrdjax.geometry import Floats, overlap
from vrdjax.io.files import PathLike
from vrdjax.structures import Relation, Tracklet, Video
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.selection import TrackFilter

WIDTH, HEIGHT = 640, 360
SIZES = {
    "person": (44, 100),
    "dog": (70, 46),
    "cat": (46, 32),
    "ball": (24, 24),
    "frisbee": (32, 14),
}
ANIMATE = ("person", "dog", "cat")
APPEARANCE_DIM = 16
ALERT = len(SIZES)  # the feature, after one for each class, that says an animal is watching
STILL, FAST = 0.3, 1.6  # pixels a frame


def prepare(out: PathLike, count: int = 2000, seed: int = 0) -> dict[str, int]:
    """`count` videos for training, and a tenth as many others for testing."""
    splits = {"train": range(count), "test": range(count, count + max(count // 10, 1))}
    return write_records(
        out, splits, lambda number: (generate(number, seed), 0), APPEARANCE_DIM, TrackFilter()
    )


def generate(number: int, seed: int = 0) -> Video:
    rng = np.random.default_rng([seed, number])
    frames = int(rng.integers(90, 150))
    others = rng.choice(list(SIZES), rng.integers(1, 4))
    categories = rng.permutation([rng.choice(ANIMATE), *others]).tolist()
    tracklets = tuple(_mover(rng, k, name, frames) for k, name in enumerate(categories))
    relations = tuple(
        Relation(subject, predicate, target, *span)
        for subject, target in itertools.permutations(tracklets, 2)
        if (span := overlap(subject.span, target.span))
        for predicate in _predicates(subject, target, *span)
    )
    video = Video(
        f"scene{number:05d}", WIDTH, HEIGHT, frames, tracklets, 30.0, tracklets, relations
    )
    return dataclasses.replace(video, stretches=(assign(tracklets, tracklets, (0, frames)),))


def _mover(rng: np.random.Generator, number: int, category: str, frames: int) -> Tracklet:
    begin = int(rng.integers(frames // 4)) * int(rng.random() < 0.5)
    length = frames - begin - int(rng.integers(frames // 4)) * int(rng.random() < 0.5)
    speed = rng.choice([0, rng.uniform(0.6, 1.2), rng.uniform(2, 3)])
    velocity = speed * np.array([rng.choice([-1, 1]), rng.uniform(-0.2, 0.2)])
    time = np.arange(length)[:, None] - length / 2
    margin = np.abs(velocity) * length / 2 + 50
    middle = rng.uniform(margin, [WIDTH, HEIGHT] - margin)
    centre = middle + velocity * time + rng.normal(0, 0.5, (length, 2))
    half = np.array(SIZES[category]) * rng.uniform(0.4, 0.6)
    boxes = np.concatenate([centre - half, centre + half], axis=1).round()

    appearance = rng.normal(0, 0.1, (8, APPEARANCE_DIM))
    appearance[:, list(SIZES).index(category)] += 1
    appearance[:, ALERT] += category in ANIMATE and rng.random() < 0.5
    return Tracklet(category, begin, boxes, 1.0, number, appearance.astype(np.float16))


def _predicates(subject: Tracklet, target: Tracklet, begin: int, end: int) -> Iterator[str]:
    def middle_and_velocity(each: Tracklet) -> tuple[Floats, Floats]:
        centres = each.boxes_in(begin, end).reshape(-1, 2, 2).mean(axis=1)
        return centres.mean(axis=0), (centres[-1] - centres[0]) / len(centres)

    (here, velocity), (there, their_velocity) = map(middle_and_velocity, (subject, target))
    speed, is_ahead = abs(velocity[0]), velocity[0] * (there[0] - here[0]) > 0
    if subject.category not in ANIMATE:
        if speed > STILL:
            yield "flies_toward" if is_ahead else "flies_away_from"
    elif speed <= STILL:
        yield "waits_left_of" if here[0] < there[0] else "waits_right_of"
        assert subject.appearance is not None
        if subject.appearance[:, ALERT].mean() > 0.5:
            yield "watches"
    elif is_ahead and speed > FAST and their_velocity[0] * np.sign(velocity[0]) > STILL:
        yield "chases"
    else:
        yield ("runs" if speed > FAST else "walks") + ("_toward" if is_ahead else "_away_from")
