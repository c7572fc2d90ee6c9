"""Video question answering, as a `Classifier` sees it."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import tokenizers
from flax import nnx

from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.json_files import convert
from vrdjax.nn.pretrained import bert, hub
from vrdjax.progress import note
from vrdjax.records.examples import Example
from vrdjax.records.folder import Records
from vrdjax.records.frames import Frames, segment_starts
from vrdjax.tasks.qa.config import QaConfig
from vrdjax.tasks.qa.data import Question
from vrdjax.tasks.qa.evaluate import answer_scores
from vrdjax.tasks.qa.model import Inputs, QaMetadata, QaModel
from vrdjax.tasks.qa.records import QuestionMetadata, questions_in
from vrdjax.tasks.shared import backbone
from vrdjax.tasks.shared.classifier import Case, Classifier
from vrdjax.training.config import Settings, checked
from vrdjax.training.state import compute_dtype
from vrdjax.training.task import RateMultiplier, Weights


class Asked(NamedTuple):
    question: Question
    frames: Frames
    features: Floats  # flat


def make_task(
    settings: Settings, metadata: Settings, records: Records | None
) -> Classifier[Asked, Inputs]:
    config = checked(settings, QaConfig)
    if "text" not in metadata:
        metadata = _with_networks(config, convert(metadata, QuestionMetadata))
    return Classifier(Questions(config, convert(metadata, QaMetadata)))


def _with_networks(config: QaConfig, data: QuestionMetadata) -> Settings:
    """The metadata of a new model."""
    if config.model.question_only:
        data = QuestionMetadata(data.options, has_frames=False, feature_dim=0)
    elif not (data.has_frames or data.feature_dim):
        note("the records have no videos, so the model sees the questions only")
    with located("config.text"):
        shape = backbone.read_shape(config.text, {"bert": bert.BertShape})
        tokenizer = hub.model_file(config.text.pretrained, "tokenizer.json").read_text("utf-8")
    if config.model.tokens > shape.max_position_embeddings:
        raise InputError(f"config.model.tokens may be at most {shape.max_position_embeddings}")
    metadata = msgspec.to_builtins(data) | {
        "text": msgspec.to_builtins(shape),
        "tokenizer": tokenizer,
    }
    if not data.has_frames:
        return metadata
    return backbone.with_backbone(metadata, config.backbone, config.video.size)


class Questions:
    kind, noun = "qa", "the answers to {} questions"
    scores = staticmethod(answer_scores)

    def __init__(self, config: QaConfig, metadata: QaMetadata) -> None:
        self.config, self.metadata = config, metadata
        self.tokenizer = tokenizers.Tokenizer.from_str(metadata.tokenizer)
        self.tokenizer.enable_truncation(config.model.tokens)
        self.tokenizer.enable_padding(length=config.model.tokens)

    def build_model(self, rngs: nnx.Rngs) -> nnx.Module:
        return QaModel(self.config, self.metadata, dtype=compute_dtype(self.config), rngs=rngs)

    def pretrained(self, random: Weights) -> Weights:
        weights = backbone.pretrained_weights(self.config.text, bert.RENAMES, "text/", random)
        if self.metadata.backbone:
            weights |= backbone.backbone_weights(
                self.config.backbone, self.metadata.backbone, random
            )
        return weights

    def rate_multiplier(self, name: str) -> RateMultiplier:
        return backbone.multiplier_in(name, text=self.config.text, backbone=self.config.backbone)

    def unused_settings(self) -> dict[str, str]:
        config, unused = self.config, self.config.text.unused("text")
        if self.metadata.backbone:
            return unused | backbone.unused_in_backbone(config.backbone, self.metadata.backbone)
        for_frames = "backbone.", "video.size", "video.pool", "augment."
        for_clips = () if self.metadata.feature_dim else ("video.", "inference.", "model.pooling")
        return unused | dict.fromkeys((*for_frames, *for_clips), "for a model that sees no frames")

    def require_compatible(self, metadata: Settings) -> None:
        data, width = convert(metadata, QuestionMetadata), self.metadata.feature_dim
        if self.metadata.has_frames and not data.has_frames:
            raise InputError("the model looks at the videos; prepare the records with --videos")
        if width not in (0, data.feature_dim):
            raise InputError(f"the model needs features {width} wide; prepare with such --features")

    def cases(self, record: Example) -> list[Case[Asked]]:
        video = Frames(**record["frames"]), record["features"]
        return [
            Case(each.id, None if each.answer < 0 else each.answer, each.kind, Asked(each, *video))
            for each in questions_in(record)
        ]

    def choices(self, case: Case[Asked]) -> Sequence[int | None]:
        return [k if option else None for k, option in enumerate(case.content.question.options)]

    def inputs(self, case: Case[Asked] | None, rng: np.random.Generator | None) -> Inputs:
        asked = case.content if case else None
        text = asked.question.text if asked else ""
        options = asked.question.options if asked else [""] * self.metadata.options
        encodings = [self.tokenizer.encode(text, option) for option in options]
        words, segments, valid = (
            np.array([getattr(each, name) for each in encodings], np.int32)
            for name in ("ids", "type_ids", "attention_mask")
        )
        is_open = np.array([[bool(option)] for option in options])
        return Inputs(words, segments, (valid > 0) & is_open, *self._clips(asked, rng))

    def _clips(
        self, asked: Asked | None, rng: np.random.Generator | None
    ) -> tuple[np.ndarray, ...]:
        video, width = self.config.video, self.metadata.feature_dim
        if not (self.metadata.has_frames or width):
            return ()
        count = video.clips if rng else self.config.inference.clips or video.clips
        if asked is None:
            shape, dtype = ((width,), "f2") if width else ((video.size, video.size, 3), "u1")
            return np.zeros((count, video.frames, *shape), dtype), np.zeros(count, np.float32)
        length = len(asked.features) // width if width else len(asked.frames.ends)
        starts = segment_starts(length, 1, count, video.frames, rng)[0]
        numbers = np.minimum(starts[:, None] + np.arange(video.frames), length - 1)
        times = ((numbers.mean(axis=1) + 0.5) / length).astype(np.float32)
        if width:
            return asked.features.reshape(-1, width)[numbers], times
        return asked.frames.pixels(numbers, video.size, video.size), times
