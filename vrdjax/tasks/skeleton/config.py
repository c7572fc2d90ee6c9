"""The skeleton task's settings. The defaults suit UAV-Human and NTU RGB+D, on a GPU."""

from typing import Annotated, Literal

import msgspec
from ml_collections import ConfigDict

from vrdjax.tasks.shared.classifier import ClassifierConfig
from vrdjax.training.config import Fraction, NonNegative, Positive, Rate, Section, editable

Stream = Literal["joint", "bone", "velocity", "bone_velocity", "angular"]


class ModelConfig(Section):
    stream: Stream = "joint"
    frames: Annotated[int, msgspec.Meta(ge=2)] = 64  # each sequence is resampled to these
    # Of each block. Where the width grows, the frames are halved.
    widths: tuple[Positive, ...] = (64, 64, 64, 64, 128, 128, 128, 256, 256, 256)
    graphs: Positive = 8  # in a block, each for its own share of the channels
    scales: Positive = 4  # the graphs start as the joints 0, 1, ... bones away
    face_front: bool = True  # turn a 3D body so that, on average, it stands facing the camera
    dropout: Rate = 0.2

    def __post_init__(self) -> None:
        if not self.widths or any(width % 4 or width % self.graphs for width in self.widths):
            raise ValueError(
                f"each of widths must be a multiple of 4 and of graphs ({self.graphs})"
            )


class AugmentConfig(Section):
    rotation: NonNegative = 17.0  # degrees, about each axis; in 2D, in the picture's plane
    scale: Rate = 0.1  # how far each axis may be stretched
    crop: Rate = 0.5  # the most of a sequence that may be cut off
    mirror: Fraction = 0.0  # the probability of swapping left and right
    mixup: Fraction = 0.0  # the probability of being blended with another sequence, labels and all


class SkeletonConfig(ClassifierConfig):
    task: str = "skeleton"
    model: ModelConfig = msgspec.field(default_factory=ModelConfig)
    augment: AugmentConfig = msgspec.field(default_factory=AugmentConfig)


def default_config() -> ConfigDict:
    config = editable(SkeletonConfig())
    config.data.inference_batch = 32
    config.train.learning_rate = 2e-3
    config.train.schedule = "cosine"
    config.train.warmup = 0.05
    config.train.weight_decay = 0.1
    return config
