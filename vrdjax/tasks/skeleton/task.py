"""Skeleton action recognition, as a `Classifier` sees it."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array

from vrdjax.errors import InputError
from vrdjax.io.json_files import convert
from vrdjax.records.examples import Example
from vrdjax.tasks.shared.classifier import Case, Classifier
from vrdjax.tasks.skeleton.config import SkeletonConfig
from vrdjax.tasks.skeleton.data.records import SkeletonFacts
from vrdjax.tasks.skeleton.model import SkeletonModel
from vrdjax.tasks.skeleton.poses import Body, Poses, padded, resampled
from vrdjax.training.config import checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import Pace, Weights


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> Classifier:
    config = checked(settings, SkeletonConfig)
    mix = functools.partial(mixed, config.augment.mixup) if config.augment.mixup else None
    return Classifier(Skeletons(config, convert(facts, SkeletonFacts)), mix)


def mixed(chance: float, poses: Poses, seeds: Array) -> tuple[Poses, Array]:
    """Mixup (Zhang et al., 2018). A sequence keeps half or more of itself."""
    luck = jax.vmap(lambda seed: jax.random.uniform(jax.random.key(~seed)))(seeds)
    shares = jnp.minimum(0.5 + 0.5 * luck / chance, 1)
    own = shares[:, None, None, None, None]
    joints = own * poses.joints + (1 - own) * jnp.roll(poses.joints, 1, axis=0)
    return Poses(
        joints, poses.present | (jnp.roll(poses.present, 1, axis=0) & (shares < 1)[:, None])
    ), shares


class Skeletons:
    def __init__(self, config: SkeletonConfig, facts: SkeletonFacts) -> None:
        self.config, self.facts, self.body = config, facts, Body(facts.graph, facts.has_depth)

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        dtype = compute_dtype(self.config)
        return SkeletonModel(self.config.model, self.facts, dtype=dtype, rngs=rngs)

    def pretrained(self, random: Weights) -> Weights:
        return {}

    def pace(self, name: str) -> Pace:
        return Pace()

    def require_fit(self, facts: Mapping[str, Any]) -> None:
        ours, theirs = (
            f"{each.graph.joints} joints in {2 + each.has_depth}D"
            for each in (self.facts, convert(facts, SkeletonFacts))
        )
        if ours != theirs:
            raise InputError(f"the model needs {ours}, and these records have {theirs}")

    def cases(self, record: Example) -> list[Case]:
        people = self.body.normalised(record["keypoints"].reshape(record["shape"]))
        label = record["label"].decode()
        return [Case(record["id"].decode(), label or None, label, people)]

    def choices(self, case: Case) -> Sequence[str]:
        return self.facts.classes

    def inputs(self, case: Case | None, rng: np.random.Generator | None) -> Poses:
        model, augment = self.config.model, self.config.augment
        people = case.content if case else np.zeros((0, 1, self.facts.graph.joints, 3))
        if model.face_front:
            people = self.body.facing_front(people)
        if rng is None:
            return padded(resampled(people, model.frames), self.facts.people)
        cut = rng.uniform(0, augment.crop)
        begin = rng.uniform(0, cut)
        people = resampled(people, model.frames, begin, begin + 1 - cut)
        return padded(self.body.augmented(people, augment, rng), self.facts.people)
