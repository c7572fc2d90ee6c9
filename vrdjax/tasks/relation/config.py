"""The relation task's settings. The defaults are the paper's (section 4.2)."""

from typing import Annotated, Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.nn.matching import Matcher
from vrdjax.training.config import Config, Fraction, NonNegative, Positive, Section, editable


class ModelConfig(Section):
    points: Annotated[int, msgspec.Meta(ge=2, le=256)] = 32  # each tracklet is resampled to these
    dim: Positive = 512  # d, d_q and d_v
    hidden_dim: Positive = 512  # of every MLP
    heads: Positive = 8
    encoder_layers: Positive = 6
    decoder_layers: Positive = 4
    encoder_bins: Positive = 4  # l
    roi_bins: Positive = 7  # l_roi
    roi_pooling: Literal["max", "average"] = "max"
    anchor_centres: Positive = 16  # m_c
    anchor_durations: Positive = 12  # m_d
    word_dim: Positive = 300  # d_w, unless GloVe vectors say otherwise
    appearance: bool = True  # use appearance features, if the records have them
    classeme: bool = True
    frequency_bias: bool = True

    def __post_init__(self) -> None:
        if self.dim % self.heads or self.dim % 2:
            raise ValueError(f"dim ({self.dim}) must be even, and a multiple of heads")

    @property
    def queries(self) -> int:
        return self.anchor_centres * self.anchor_durations


class LossConfig(Section):
    class_weight: NonNegative = 1.0  # lambda_cls
    link_weight: NonNegative = 30.0  # lambda_att
    unlinked_weight: NonNegative = 0.1  # of a zero in the true attention matrix
    span_weight: NonNegative = 1.0  # 0 is the literal paper
    matcher: Matcher = "host"


class AugmentConfig(Section):
    mirror: Fraction = 0.0  # the chance of a flip, with left and right swapped in the labels
    crop: Fraction = 0.0  # the chance of taking a random part of the frames
    zoom: Fraction = 0.0  # how far the picture may be scaled and moved


class InferenceConfig(Section):
    predicates_per_query: Positive = 10
    relations_per_video: Positive = 200
    score: Literal["mean", "product"] = "mean"  # of subject, predicate and object scores


class RelationConfig(Config):
    task: str = "relation"
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    loss: LossConfig = msgspec.field(default_factory=LossConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)


def default_config() -> ConfigDict:
    config = editable(RelationConfig())
    config.data.buckets = (16, 32, 56, 96, 180)
    return config
