"""Skeleton action recognition, as a `Classifier` sees it."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.json_files import convert
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.tasks.shared.accuracy import accuracy_scores
from vrdjax.tasks.shared.classifier import Case, Classifier
from vrdjax.tasks.skeleton.config import SkeletonConfig
from vrdjax.tasks.skeleton.data.records import SkeletonMetadata
from vrdjax.tasks.skeleton.model import SkeletonModel
from vrdjax.tasks.skeleton.poses import Body, Poses, padded, resampled
from vrdjax.training.config import Settings, checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import RateMultiplier, Weights


def make_task(
    settings: Settings, metadata: Settings, records: Records | None
) -> Classifier[Floats, Poses]:
    config = checked(settings, SkeletonConfig)
    mix = functools.partial(mixed, config.augment.mixup) if config.augment.mixup else None
    return Classifier(Skeletons(config, convert(metadata, SkeletonMetadata)), mix)


def mixed(probability: float, poses: Poses, seeds: Array) -> tuple[Poses, Array]:
    """Mixup (Zhang et al., 2018). A sequence keeps half or more of itself."""
    luck = jax.vmap(lambda seed: jax.random.uniform(jax.random.key(~seed)))(seeds)
    shares = jnp.minimum(0.5 + 0.5 * luck / probability, 1)
    own = shares[:, None, None, None, None]
    joints = own * poses.joints + (1 - own) * jnp.roll(poses.joints, 1, axis=0)
    return Poses(
        joints, poses.present | (jnp.roll(poses.present, 1, axis=0) & (shares < 1)[:, None])
    ), shares


class Skeletons:
    kind, noun = "skeleton", "the actions of {} sequences"
    scores = staticmethod(accuracy_scores)

    def __init__(self, config: SkeletonConfig, metadata: SkeletonMetadata) -> None:
        self.config, self.metadata, self.body = (
            config,
            metadata,
            Body(metadata.graph, metadata.has_depth),
        )

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        dtype = compute_dtype(self.config)
        return SkeletonModel(self.config.model, self.metadata, dtype=dtype, rngs=rngs)

    def pretrained(self, random: Weights) -> Weights:
        return {}

    def rate_multiplier(self, name: str) -> RateMultiplier:
        return RateMultiplier()

    def unused_settings(self) -> dict[str, str]:
        unused = {} if self.metadata.has_depth else {"model.face_front": "for skeletons in 2D"}
        if not self.metadata.graph.sides:
            sided = "model.face_front", "augment.mirror"
            unused |= dict.fromkeys(sided, "for a graph whose left and right are not known")
        return unused

    def require_compatible(self, metadata: Settings) -> None:
        ours, theirs = (
            f"{each.graph.joints} joints in {2 + each.has_depth}D"
            for each in (self.metadata, convert(metadata, SkeletonMetadata))
        )
        if ours != theirs:
            raise InputError(f"the model needs {ours}, and these records have {theirs}")

    def cases(self, record: Example) -> list[Case[Floats]]:
        people = self.body.normalised(record["keypoints"].reshape(record["shape"]))
        label = record["label"].decode()
        return [Case(record["id"].decode(), label or None, label, people)]

    def choices(self, case: Case[Floats]) -> Sequence[str]:
        return self.metadata.classes

    def inputs(self, case: Case[Floats] | None, rng: np.random.Generator | None) -> Poses:
        model, augment = self.config.model, self.config.augment
        people = case.content if case else np.zeros((0, 1, self.metadata.graph.joints, 3))
        if model.face_front:
            people = self.body.facing_front(people)
        if rng is None:
            return padded(resampled(people, model.frames), self.metadata.people)
        cut = rng.uniform(0, augment.crop)
        begin = rng.uniform(0, cut)
        people = resampled(people, model.frames, begin, begin + 1 - cut)
        return padded(self.body.augmented(people, augment, rng), self.metadata.people)
