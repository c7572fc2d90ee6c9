"""The re-identification task's settings. The defaults are the winner's ViT stream, on a GPU."""

from typing import Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.tasks.shared.backbone import BackboneConfig
from vrdjax.training.config import (
    AboveZero,
    Config,
    Fraction,
    Natural,
    NonNegative,
    Positive,
    Rate,
    Section,
    editable,
)


class ModelConfig(Section):
    height: Positive = 384
    width: Positive = 128
    parts: Natural = 4  # branches of shuffled patches, beside the global one; for a ViT


class LossConfig(Section):
    identity_weight: NonNegative = 1.0
    smoothing: Rate = 0.1
    triplet_weight: NonNegative = 1.0
    circle_weight: NonNegative = 0.0
    circle_margin: Fraction = 0.25
    circle_scale: AboveZero = 64.0


class AugmentConfig(Section):
    pad: Natural = 10  # pixels, before a random crop
    mirror: Fraction = 0.5  # the probability
    colour: Fraction = 0.2  # how far brightness, contrast and saturation may change
    tint: Fraction = 0.0  # how far each of red, green and blue may
    erase: Fraction = 0.5  # the probability


class InferenceConfig(Section):
    expand: Natural = 0  # neighbours for query expansion
    rerank: bool = False
    k1: Positive = 20
    k2: Positive = 6
    original: Fraction = 0.3  # lambda: the share of the original distance after re-ranking
    # Pool the queries that have one identity, or one identity and camera.
    multi_shot: Literal["off", "identity", "camera"] = "off"


class ReidConfig(Config):
    task: str = "reid"
    backbone: BackboneConfig = msgspec.field(default_factory=BackboneConfig)
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    loss: LossConfig = msgspec.field(default_factory=LossConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)

    def __post_init__(self) -> None:
        if self.train.accumulate > 1:
            raise ValueError("pairs are mined over the whole batch, so train.accumulate must be 1")


def default_config() -> ConfigDict:
    config = editable(ReidConfig())
    config.backbone.pretrained = "google/vit-base-patch16-224"
    config.train.batch_size = 64
    config.train.per_group = 4
    config.train.learning_rate = 3.5e-4
    config.train.schedule = "cosine"
    config.train.warmup = 0.1
    config.train.weight_decay = 0.05
    return config
