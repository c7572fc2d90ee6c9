"""Action recognition in video, as a `Classifier` sees it."""

from collections.abc import Sequence

import numpy as np
from flax import nnx

from vrdjax.io.json_files import convert
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.frames import Frames, segment_starts
from vrdjax.tasks.action.config import ActionConfig
from vrdjax.tasks.action.data import ClipMetadata
from vrdjax.tasks.action.model import ActionModel, Clips
from vrdjax.tasks.action.views import canvas_size
from vrdjax.tasks.shared.accuracy import accuracy_scores
from vrdjax.tasks.shared.backbone import (
    BackboneMetadata,
    backbone_weights,
    multiplier_in,
    unused_in_backbone,
    with_backbone,
)
from vrdjax.tasks.shared.classifier import Case, Classifier
from vrdjax.training.config import Settings, checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import RateMultiplier, Weights


class ActionMetadata(ClipMetadata, frozen=True):
    backbone: BackboneMetadata


def make_task(
    settings: Settings, metadata: Settings, records: Records | None
) -> Classifier[Frames, Clips]:
    config = checked(settings, ActionConfig)
    metadata = with_backbone(metadata, config.backbone, config.video.size)
    return Classifier(Actions(config, convert(metadata, ActionMetadata)))


class Actions:
    kind, noun = "action", "the actions of {} clips"
    scores = staticmethod(accuracy_scores)

    def __init__(self, config: ActionConfig, metadata: ActionMetadata) -> None:
        self.config, self.metadata = config, metadata

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        classes, dtype = len(self.metadata.classes), compute_dtype(self.config)
        return ActionModel(self.config, self.metadata.backbone, classes, dtype=dtype, rngs=rngs)

    def pretrained(self, random: Weights) -> Weights:
        return backbone_weights(self.config.backbone, self.metadata.backbone, random)

    def rate_multiplier(self, name: str) -> RateMultiplier:
        return multiplier_in(name, backbone=self.config.backbone)

    def unused_settings(self) -> dict[str, str]:
        config, unused = (
            self.config,
            unused_in_backbone(self.config.backbone, self.metadata.backbone),
        )
        if not config.camera.rectify:
            lens = "view", "field_of_view", "focal", "centre", "distortion"
            unused |= {f"camera.{name}": "without camera.rectify" for name in lens}
        elif all(config.camera.focal):
            unused["camera.field_of_view"] = "when camera.focal is given"
        if config.video.frames == 1:
            unused["model.motion_widths"] = "when video.frames is 1"
        if not config.model.layers:
            unused["model.heads"] = "when model.layers is 0"
        return unused

    def require_compatible(self, metadata: Settings) -> None:
        """Any clips fit."""

    def cases(self, record: Example) -> list[Case[Frames]]:
        label = record["label"].decode()
        return [Case(record["id"].decode(), label or None, label, Frames(**record["frames"]))]

    def choices(self, case: Case[Frames]) -> Sequence[str]:
        return self.metadata.classes

    def inputs(self, case: Case[Frames] | None, rng: np.random.Generator | None) -> Clips:
        video, clips = self.config.video, 1 if rng else self.config.inference.clips
        width, height = canvas_size(self.config, self.metadata.frame_size)
        if case is None:
            shape = clips, video.segments, video.frames, height, width, 3
            return Clips(np.zeros(shape, np.uint8), np.ones(2, np.float32))
        frames = case.content
        starts = segment_starts(len(frames.ends), clips, video.segments, video.frames, rng)
        numbers = np.minimum(starts[..., None] + np.arange(video.frames), len(frames.ends) - 1)
        return Clips(frames.pixels(numbers, width, height), frames.size.astype(np.float32))
