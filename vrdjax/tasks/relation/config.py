"""The relation task's settings. The defaults are the paper's (section 4.2)."""

from typing import Annotated, Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.io.json_files import Json
from vrdjax.nn.matching import Matcher
from vrdjax.structures import DEFAULT_FPS
from vrdjax.training.config import (
    AboveZero,
    Config,
    Fraction,
    NonNegative,
    Positive,
    Rate,
    Section,
    Settings,
    editable,
)
from vrdjax.training.own_code import is_import_path


class ModelConfig(Section):
    head: str = "queries"  # the paper's decoder; "pairs"; or your own `module:Class`
    options: Json = {}  # whatever settings your own head has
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
        if self.head not in ("queries", "pairs") and not is_import_path(self.head):
            raise ValueError(f"head is {self.head!r}; give queries, pairs, or module:Class")
        if self.dim % self.heads or self.dim % 2:
            raise ValueError(f"dim ({self.dim}) must be even, and a multiple of heads")

    @property
    def queries(self) -> int:
        return self.anchor_centres * self.anchor_durations


class PairConfig(Section):
    dim: Positive = 256
    layers: Positive = 2
    window: AboveZero = 1.0  # seconds of motion that are judged at a time
    fixed_fps: NonNegative = 0.0  # take every video to have this rate; 0 takes its own
    # When the paper's encoder describes the two objects too. It is what carries appearance.
    encoder: Literal["with_appearance", "always"] = "with_appearance"
    # "names" gives each class the vector of its name, so that the model takes any class.
    classes: Literal["one_hot", "names"] = "one_hot"
    windows_per_clip: Annotated[int, msgspec.Meta(ge=2)] = 8  # in training; both ways round count
    input_dropout: Rate = 0.2
    encoder_dropout: Rate = 0.7
    dropout: Rate = 0.4


class LossConfig(Section):
    class_weight: NonNegative = 1.0  # lambda_cls
    link_weight: NonNegative = 30.0  # lambda_att
    unlinked_weight: NonNegative = 0.1  # of a zero in the true attention matrix
    span_weight: NonNegative = 1.0  # 0 is the literal paper
    matcher: Matcher = "host"
    function: str = ""  # your own `module:function`; each head says what it takes


class AugmentConfig(Section):
    mirror: Fraction = 0.0  # the probability of a flip, with left and right swapped in the labels
    crop: Fraction = 0.0  # the probability of taking a random part of the frames
    zoom: Fraction = 0.0  # how far the picture may be scaled and moved
    # The pair head
    reverse: Fraction = 0.0  # the probability of running time backwards; see `labels.reversed`
    names: NonNegative = 0.0  # how far a class's vector may stray towards those of other names


class LabelConfig(Section):
    """For the pair head. A pattern is as in `fnmatch`, and `vrd/on` is for one source alone."""

    # Each predicate of the model, and the patterns of the labels that mean it. With none, each
    # label is a predicate. A source that has no such label is not taken to deny the predicate.
    merge: dict[str, tuple[str, ...]] = {}
    unknown: dict[str, tuple[str, ...]] = {}  # labels too vague to say whether it holds
    converse: dict[str, str] = {}  # what it makes true with the roles swapped
    reversed: dict[str, str] = {}  # what it becomes when time runs backwards
    attached: tuple[str, ...] = ()  # cannot hold between two objects that drift apart
    on_request: tuple[str, ...] = ()  # patterns of those that are given only when asked for
    measure_geometry: bool = False  # answer left, larger and their like by `pairs/measured.py`
    held_out: tuple[str, ...] = ()  # must not be in the records, and are composed at test time


class InferenceConfig(Section):
    relations_per_video: Positive = 200  # in the challenge's file
    # The query head
    predicates_per_query: Positive = 10
    score: Literal["mean", "product"] = "mean"  # of subject, predicate and object scores
    # The pair head
    step: NonNegative = 0.0  # seconds between windows; 0 goes by the briefest predicate
    smoothing: NonNegative = 0.02  # of how long a predicate lasts on average
    spans: Positive = 3  # guesses at each event, in the challenge's file
    score_power: NonNegative = 3.0  # of each tracklet's score, in that file's ranking
    composed_odds: AboveZero = 1.0  # a factor on the odds of a predicate that it was not trained on


class RelationConfig(Config):
    task: str = "relation"
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    pairs: PairConfig = msgspec.field(default_factory=PairConfig)
    labels: LabelConfig = msgspec.field(default_factory=LabelConfig)
    loss: LossConfig = msgspec.field(default_factory=LossConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)

    @classmethod
    def migrated(cls, settings: Settings) -> Settings:
        """Format 1's pair head counted in frames, always had the encoder, and had a set blur."""
        if "trajectory_points" not in settings.get("pairs", ()):
            return settings
        pairs, inference = dict(settings["pairs"]), dict(settings["inference"])
        del pairs["trajectory_points"]
        for name in ("pairs", "cells", "locality", "blur", "persistence"):
            inference.pop(name, None)
        pairs["window"] /= DEFAULT_FPS
        if settings["model"]["head"] == "pairs":
            pairs |= {"fixed_fps": DEFAULT_FPS, "encoder": "always"}
        else:
            inference.pop("spans", None)
        return {**settings, "pairs": pairs, "inference": inference}


def default_config() -> ConfigDict:
    config = editable(RelationConfig())
    config.data.buckets = (12, 20, 32, 48, 72, 112, 180)
    return config
