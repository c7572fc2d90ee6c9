"""Keypoints as they were recorded, to poses of one size and length. This runs on the host."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy.spatial.transform import Rotation

from vrdjax.geometry import Floats
from vrdjax.tasks.skeleton.config import AugmentConfig
from vrdjax.tasks.skeleton.data.graphs import Graph

BONES_IN_A_UNIT = 4  # so that a body is about two units tall


class Poses(NamedTuple):
    joints: Float[Any, "person frame joint 3"]
    present: Bool[Any, " person"]


class Body:
    """What normalising and augmenting need to know of a graph."""

    def __init__(self, graph: Graph, has_depth: bool) -> None:
        self.has_depth, self.parents, self.root = has_depth, graph.parents(), graph.root()
        self.outwards = np.argsort(graph.hops()[self.root], kind="stable")
        self.left, self.right = np.array(graph.sides, int).reshape(-1, 2).T
        self.mirrored = np.arange(graph.joints)
        self.mirrored[self.left], self.mirrored[self.right] = self.right, self.left

    def normalised(self, keypoints: Floats) -> Floats:
        """Without empty frames or gaps, about the first person's root, and scaled by its bones."""
        keypoints = keypoints[:, ~np.isnan(keypoints).all(axis=(0, 2, 3))]
        if not keypoints.size:
            return np.zeros((0, 1, len(self.parents), 3), np.float32)
        people = np.stack([self._filled(person) for person in keypoints])
        people[..., 2] *= self.has_depth
        bones = np.linalg.norm(people[0] - people[0][:, self.parents], axis=-1)
        unit = BONES_IN_A_UNIT * np.median(bones.mean(axis=1))
        result: Floats = (people - people[0, :, self.root].mean(axis=0)) / (unit or 1)
        return result

    def facing_front(self, people: Floats) -> Floats:
        """Turned about the vertical, until the first person's shoulders and hips lie along x."""
        if not (self.has_depth and len(self.left) and len(people)):
            return people
        across = people[0][:, self.right[:2]] - people[0][:, self.left[:2]]
        x, _, z = across.mean(axis=(0, 1))
        return _turned(people, Rotation.from_rotvec([0, np.arctan2(z, x), 0]).as_matrix())

    def augmented(self, people: Floats, config: AugmentConfig, rng: np.random.Generator) -> Floats:
        angles = rng.uniform(-1, 1, 3) * config.rotation * [self.has_depth, self.has_depth, 1]
        matrix = Rotation.from_rotvec(angles, degrees=True).as_matrix()
        matrix *= 1 + rng.uniform(-1, 1, 3) * config.scale
        if len(self.left) and rng.random() < config.mirror:
            people, matrix = people[:, :, self.mirrored], matrix * [-1, 1, 1]
        return _turned(people, matrix)

    def _filled(self, person: Floats) -> Floats:
        """A missing joint is interpolated in time. One that is never seen lies on its parent."""
        is_seen, frames = ~np.isnan(person[..., 0]), np.arange(len(person))
        if is_seen.all():
            return person
        person = person.copy()
        for joint in np.flatnonzero(is_seen.any(axis=0)):
            known = np.flatnonzero(is_seen[:, joint])
            for axis in range(3):
                person[:, joint, axis] = np.interp(frames, known, person[known, joint, axis])
        if not is_seen[:, self.root].any():
            person[:, self.root] = np.nanmean(person, axis=1)
        for joint in self.outwards[1:]:
            if not is_seen[:, joint].any():
                person[:, joint] = person[:, self.parents[joint]]
        return person


def resampled(people: Floats, frames: int, begin: float = 0.0, end: float = 1.0) -> Floats:
    """`begin` and `end` are shares of the sequence."""
    last = people.shape[1] - 1
    times = np.linspace(begin * last, end * last, frames)
    before = times.astype(int).clip(max=last)
    share = (times - before)[:, None, None]
    result: Floats = (1 - share) * people[:, before] + share * people[
        :, (before + 1).clip(max=last)
    ]
    return result


def padded(people: Floats, count: int) -> Poses:
    joints = np.zeros((count, *people.shape[1:]), np.float32)
    joints[: len(people)] = people[:count]
    return Poses(joints, np.arange(count) < len(people))


def _turned(people: Floats, matrix: Floats) -> Floats:
    return (people.reshape(-1, 3) @ matrix.T).reshape(people.shape)
