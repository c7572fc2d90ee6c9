"""The relation task's settings. The defaults are the paper's (section 4.2)."""

from typing import Annotated, Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.nn.matching import Matcher
from vrdjax.training.config import (
    AboveZero,
    Config,
    Fraction,
    NonNegative,
    Positive,
    Rate,
    Section,
    editable,
)


class ModelConfig(Section):
    head: Literal["queries", "pairs"] = "queries"  # the paper's decoder, or `PairConfig`'s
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


class PairConfig(Section):
    dim: Positive = 256
    layers: Positive = 2
    window: Positive = 30  # frames
    trajectory_points: Annotated[int, msgspec.Meta(ge=2)] = 256  # boxes kept of each tracklet
    windows_per_clip: Positive = 8  # in training
    input_dropout: Rate = 0.2
    encoder_dropout: Rate = 0.7
    dropout: Rate = 0.4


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
    relations_per_video: Positive = 200
    # The query head
    predicates_per_query: Positive = 10
    score: Literal["mean", "product"] = "mean"  # of subject, predicate and object scores
    # The pair head
    pairs: Positive = 1024  # the most that are judged in a video
    cells: Annotated[int, msgspec.Meta(ge=1, le=64)] = 24  # parts of a pair's shared frames
    spans: Positive = 4  # for each pair and predicate
    locality: Fraction = 0.5  # how far a cell's logit may differ from its pair's mean
    blur: AboveZero = 0.14  # of the shared frames
    persistence: AboveZero = 1000.0  # frames over which a label is remembered
    score_power: NonNegative = 3.0  # of each tracklet's score


class RelationConfig(Config):
    task: str = "relation"
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    pairs: PairConfig = msgspec.field(default_factory=PairConfig)
    loss: LossConfig = msgspec.field(default_factory=LossConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)


def default_config() -> ConfigDict:
    config = editable(RelationConfig())
    config.data.buckets = (12, 20, 32, 48, 72, 112, 180)
    return config
