"""The action task's settings. The defaults are the winners' sparse sampling, on a GPU."""

from typing import Annotated

import msgspec
from ml_collections import ConfigDict

from vrdjax.tasks.shared.backbone import BackboneConfig
from vrdjax.tasks.shared.classifier import ClassifierConfig
from vrdjax.training.config import (
    AboveZero,
    Fraction,
    Natural,
    NonNegative,
    Positive,
    Rate,
    Section,
    editable,
)

Angle = Annotated[float, msgspec.Meta(gt=0, lt=180)]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class VideoConfig(Section):
    segments: Positive = 24  # equal parts of a video, from each of which frames are taken
    frames: Positive = 1  # consecutive ones, in each; from 2, their differences are a stream
    size: Positive = 224  # of the square that the backbone sees
    centre: Share = 1.0  # of each side is kept; the rim is the most distorted


class CameraConfig(Section):
    """In the pixels of the videos as they were given to `prepare`."""

    rectify: bool = False
    view: Angle = 110.0  # degrees across the rectified picture's short side
    field_of_view: AboveZero = 180.0  # degrees across the lens's short side, if `focal` is 0
    focal: tuple[NonNegative, NonNegative] = (0.0, 0.0)  # x and y
    centre: tuple[NonNegative, NonNegative] = (0.0, 0.0)  # 0 is the picture's own
    distortion: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)  # 0 is equidistant


class ModelConfig(Section):
    dim: Positive = 512
    heads: Positive = 8
    layers: Natural = 2  # of attention among the segments
    motion_widths: Annotated[tuple[Positive, ...], msgspec.Meta(min_length=1)] = (64, 128, 256, 512)
    dropout: Rate = 0.5

    def __post_init__(self) -> None:
        if self.dim % self.heads:
            raise ValueError(f"dim ({self.dim}) must be a multiple of heads")


class AugmentConfig(Section):
    crop: Share = 0.7  # the least of the short side that a crop has; the most is all of it
    mirror: Fraction = 0.0  # the probability; it confuses classes such as "turn left"
    colour: Fraction = 0.3
    erase: Fraction = 0.0  # the probability


class InferenceConfig(Section):
    clips: Positive = 1  # each takes its frames at another place in the segments
    crops: Positive = 1  # along the diagonal


class ActionConfig(ClassifierConfig):
    task: str = "action"
    backbone: BackboneConfig = msgspec.field(default_factory=BackboneConfig)
    video: VideoConfig = msgspec.field(default_factory=VideoConfig)
    camera: CameraConfig = msgspec.field(default_factory=CameraConfig)
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)
    inference: InferenceConfig = msgspec.field(default_factory=InferenceConfig)


def default_config() -> ConfigDict:
    config = editable(ActionConfig())
    config.backbone.pretrained = "microsoft/resnet-50"
    config.data.inference_batch = 4
    config.train.learning_rate = 3e-4
    config.train.schedule = "cosine"
    config.train.warmup = 0.05
    config.train.weight_decay = 0.05
    return config
