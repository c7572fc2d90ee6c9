"""Action recognition in video, as a `Classifier` sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flax import nnx

from vrdjax.io.json_files import convert
from vrdjax.records.examples import Example
from vrdjax.records.frames import Frames, segment_starts
from vrdjax.tasks.action.config import ActionConfig
from vrdjax.tasks.action.data import ClipFacts
from vrdjax.tasks.action.model import ActionModel, Clips
from vrdjax.tasks.action.views import canvas_size
from vrdjax.tasks.shared.backbone import BackboneFacts, backbone_weights, pace_in, with_backbone
from vrdjax.tasks.shared.classifier import Case, Classifier
from vrdjax.training.config import checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import Pace, Weights


class ActionFacts(ClipFacts, frozen=True):
    backbone: BackboneFacts


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> Classifier:
    config = checked(settings, ActionConfig)
    facts = with_backbone(facts, config.backbone, config.video.size)
    return Classifier(Actions(config, convert(facts, ActionFacts)))


class Actions:
    def __init__(self, config: ActionConfig, facts: ActionFacts) -> None:
        self.config, self.facts = config, facts

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        classes, dtype = len(self.facts.classes), compute_dtype(self.config)
        return ActionModel(self.config, self.facts.backbone, classes, dtype=dtype, rngs=rngs)

    def pretrained(self, random: Weights) -> Weights:
        return backbone_weights(self.config.backbone, self.facts.backbone, random)

    def pace(self, name: str) -> Pace:
        return pace_in(name, backbone=self.config.backbone)

    def require_fit(self, facts: Mapping[str, Any]) -> None:
        """Any clips fit."""

    def cases(self, record: Example) -> list[Case]:
        label = record["label"].decode()
        return [Case(record["id"].decode(), label or None, label, Frames(**record["frames"]))]

    def choices(self, case: Case) -> Sequence[str]:
        return self.facts.classes

    def inputs(self, case: Case | None, rng: np.random.Generator | None) -> Clips:
        video, clips = self.config.video, 1 if rng else self.config.inference.clips
        width, height = canvas_size(self.config, self.facts.frame_size)
        if case is None:
            shape = clips, video.segments, video.frames, height, width, 3
            return Clips(np.zeros(shape, np.uint8), np.ones(2, np.float32))
        frames: Frames = case.content
        starts = segment_starts(len(frames.ends), clips, video.segments, video.frames, rng)
        numbers = np.minimum(starts[..., None] + np.arange(video.frames), len(frames.ends) - 1)
        return Clips(frames.pixels(numbers, width, height), frames.size.astype(np.float32))
