"""A video and all its questions as one record."""

from collections.abc import Sequence

import msgspec
import numpy as np

from vrdjax.records.examples import Example, Schema
from vrdjax.records.folder import tfds
from vrdjax.records.frames import frame_features
from vrdjax.tasks.qa.data import Question


class QuestionMetadata(msgspec.Struct, frozen=True):
    options: int  # of each question
    has_frames: bool
    feature_dim: int  # of precomputed features, if there are any


def question_features() -> Schema:
    features = tfds().features
    texts = {
        name: features.Tensor(shape=(None,), dtype=np.str_)
        for name in ("id", "text", "kind", "options")
    }
    return features.FeaturesDict(
        {
            "id": features.Text(),
            "questions": {**texts, "answer": features.Tensor(shape=(None,), dtype=np.int64)},
            "frames": frame_features(),
            "features": features.Tensor(shape=(None,), dtype=np.float16, encoding="bytes"),
        }
    )


def question_columns(questions: Sequence[Question], options: int) -> Example:
    columns = {
        name: [getattr(each, name) for each in questions]
        for name in ("id", "text", "kind", "answer")
    }
    padded = [(*each.options, *[""] * (options - len(each.options))) for each in questions]
    return columns | {"options": [option for each in padded for option in each]}


def questions_in(record: Example) -> list[Question]:
    columns, video = record["questions"], record["id"].decode()
    ids, texts, kinds, options = (
        [text.decode() for text in columns[name]] for name in ("id", "text", "kind", "options")
    )
    count = len(options) // len(ids)
    return [
        Question(
            ids[k], video, texts[k], kinds[k], tuple(options[k * count : (k + 1) * count]), answer
        )
        for k, answer in enumerate(columns["answer"].tolist())
    ]
