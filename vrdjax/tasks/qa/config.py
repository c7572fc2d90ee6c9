"""The question-answering task's settings. The defaults are the winner's ClipBERT, on a GPU."""

from typing import Annotated, Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.tasks.shared.backbone import BackboneConfig, PretrainedConfig
from vrdjax.tasks.shared.classifier import ClassifierConfig
from vrdjax.training.config import Fraction, Natural, Positive, Rate, Section, editable


class VideoConfig(Section):
    clips: Positive = 4  # one from each of equal parts of the video
    frames: Positive = 2  # in a clip; their features are averaged
    size: Positive = 448  # of the square that each frame is resized to
    pool: Positive = 2  # the side of the max pooling over the backbone's features


class ModelConfig(Section):
    question_only: bool = False  # never look at the video, to show what the words give away
    tokens: Annotated[int, msgspec.Meta(ge=8)] = 48  # of a question and one option, at most
    pooling: Literal["mean", "max", "logsumexp"] = "logsumexp"  # of the clips' logits
    dropout: Rate = 0.1


class AugmentConfig(Section):
    colour: Fraction = 0.0


class InferenceConfig(Section):
    clips: Natural = 0  # 0 is as in training


class QaConfig(ClassifierConfig):
    task: str = "qa"
    text: PretrainedConfig = msgspec.field(default_factory=PretrainedConfig)
    backbone: BackboneConfig = msgspec.field(default_factory=BackboneConfig)
    video: VideoConfig = msgspec.field(default_factory=VideoConfig)
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)


def default_config() -> ConfigDict:
    config = editable(QaConfig())
    config.text.pretrained = "google-bert/bert-base-uncased"
    config.backbone.pretrained = "microsoft/resnet-50"
    config.data.inference_batch = 8
    config.loss.smoothing = 0.0
    config.train.learning_rate = 5e-5
    config.train.schedule = "cosine"
    config.train.warmup = 0.1
    config.train.weight_decay = 0.01
    return config
