"""Generated clips of two things on the ground, labelled by rule: toward, away, past and follow.

Real labels of motion are few, and cover few classes. These teach what the words mean for any.
"""

import dataclasses

import numpy as np

from vrdjax.geometry import Floats, Mask
from vrdjax.io.files import PathLike
from vrdjax.structures import Relation, Tracklet, Video
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.class_lists import COCO80
from vrdjax.tracks.selection import TrackFilter

WIDTH, HEIGHT, FPS, FRAMES = 1280, 720, 15.0, 90
# The usual width and height of each class that moves by itself, in a person's heights
MOVERS = {
    "person": (0.38, 1), "dog": (0.55, 0.4), "cat": (0.3, 0.2), "horse": (1.3, 1.1),
    "cow": (1.3, 0.9), "sheep": (0.6, 0.5), "bird": (0.25, 0.2), "elephant": (2, 1.7),
    "bicycle": (0.9, 0.6), "motorcycle": (1.1, 0.7), "car": (2.2, 0.9), "truck": (2.8, 1.5),
    "bus": (4, 1.8), "boat": (2.5, 1),
}  # fmt: skip
PEOPLE_SHARE = 0.5
FORESHORTENING = 0.4  # of depth, in the picture
# In the sum of the two objects' radii
MISS, FARTHEST, FOLLOWING = 0.9, 9.0, (0.9, 5.0)
LEAST_SPEED = 0.1  # in a person's heights a second


def prepare(out: PathLike, count: int = 4000, seed: int = 0) -> dict[str, int]:
    """`count` clips for training, and a tenth as many others for testing."""
    splits = {"train": range(count), "test": range(count, count + max(count // 10, 1))}
    return write_records(
        out, splits, lambda k: (generate(k, seed), 0), 0, TrackFilter(), source="walks"
    )


def generate(number: int, seed: int = 0) -> Video:
    rng = np.random.default_rng([seed, number])
    is_mover = True, rng.random() < 0.6
    names = [_mover(rng) if moves else str(rng.choice(list(COCO80.values()))) for moves in is_mover]
    sizes = np.array([MOVERS.get(name, np.exp(rng.normal(-0.5, 0.5, 2))) for name in names])
    sizes *= np.exp(rng.normal(0, 0.15, (2, 1)) + rng.normal(0, 0.12, (2, 2)))
    radius = float(np.sqrt(sizes.prod(axis=1)).sum() / 2)
    paths = _paths(rng, radius, is_mover[1])
    pair = tuple(
        Tracklet(name, 0, boxes, id=k)
        for k, (name, boxes) in enumerate(zip(names, _filmed(rng, paths, sizes), strict=True))
    )
    relations = tuple(
        Relation(pair[k], predicate, pair[1 - k], begin, end)
        for k in range(2)
        for predicate, holds in _rules(paths[k], paths[1 - k], radius).items()
        for begin, end in np.flatnonzero(np.diff(holds, prepend=0, append=0))
        .reshape(-1, 2)
        .tolist()
    )
    video = Video(f"walk{number:05d}", WIDTH, HEIGHT, FRAMES, pair, FPS, pair, relations)
    return dataclasses.replace(video, stretches=(assign(pair, pair, (0, FRAMES)),))


def _mover(rng: np.random.Generator) -> str:
    return "person" if rng.random() < PEOPLE_SHARE else str(rng.choice(list(MOVERS)))


def _paths(rng: np.random.Generator, radius: float, both_move: bool) -> Floats:
    """[object, frame, (across, depth)]. The first goes by the second, to it, or with it."""
    time = (np.arange(FRAMES) / FPS - rng.uniform(-2, 8))[:, None]
    angle = rng.choice([0, np.pi]) + rng.normal(0, rng.choice([0.05, 0.8]))
    ahead, aside = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    speed = np.exp(rng.uniform(np.log(0.15), np.log(1.8))) * (rng.random() < 0.9)
    first = time * speed * ahead + aside * radius * rng.normal(0, rng.choice([0.4, 3]))
    second, kind = np.zeros_like(first), rng.random()
    if both_move and kind < 0.35:
        second = (time * speed * rng.normal(1, 0.08) + radius * rng.uniform(-6, 6)) * ahead
    elif both_move and kind < 0.55:
        second = time * rng.normal(0, 0.6, 2)
    return np.stack([first, second])


def _rules(own: Floats, other: Floats, radius: float) -> dict[str, Mask]:
    velocity, theirs = ((path[-1] - path[0]) * FPS / (FRAMES - 1) for path in (own, other))
    speed = float(np.linalg.norm(velocity))
    if speed < LEAST_SPEED:
        return {}
    ahead, offset = velocity / speed, (other - own) / radius
    along, aside = offset @ ahead, np.abs(offset @ [-ahead[1], ahead[0]])
    closing = (velocity - theirs) @ ahead / speed
    is_in_line = (aside < MISS + 0.15 * np.abs(along)) & (np.abs(along) < FARTHEST)
    is_alike = np.linalg.norm(velocity - theirs) < 0.3 * speed
    return {
        "toward": is_in_line & (along > 0.5) & (closing > 0.5),
        "away": is_in_line & (along < -0.5) & (closing > 0.5),
        "past": (np.abs(along) < 1.2) & (aside < 2) & (closing > 0.5),
        "follow": is_in_line & (FOLLOWING[0] < along) & (along < FOLLOWING[1]) & is_alike,
    }


def _filmed(rng: np.random.Generator, paths: Floats, sizes: Floats) -> Floats:
    """[object, frame, 4], by a camera that may follow the first, and a tracker that may tremble."""
    paths = paths - (rng.random() < 0.2) * paths[0] * [rng.uniform(0.5, 1), 0]
    paths = paths - (paths.min(axis=(0, 1)) + paths.max(axis=(0, 1))) / 2
    nearness = np.exp(rng.uniform(0, 0.06) * paths[..., 1:])
    feet, extent = paths * [1, FORESHORTENING], sizes[:, None] * nearness
    boxes = np.concatenate([feet - extent * [0.5, 1], feet + extent * [0.5, 0]], axis=-1)
    tremble = (rng.random() < 0.7) * np.exp(rng.uniform(np.log(0.002), np.log(0.04)))
    boxes += tremble * np.tile(extent, 2) * rng.normal(size=boxes.shape)
    near, far = boxes[..., :2].min(axis=(0, 1)), boxes[..., 2:].max(axis=(0, 1))
    scale = ([WIDTH, HEIGHT] / (far - near)).min() * rng.uniform(0.3, 1)
    margin = rng.random(2) * ([WIDTH, HEIGHT] - scale * (far - near))
    placed: Floats = ((boxes - np.tile(near, 2)) * scale + np.tile(margin, 2)).round(1)
    return placed
