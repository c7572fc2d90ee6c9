"""Scoring the action that a file gives each skeleton sequence."""

from collections.abc import Collection

from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.tasks.shared.accuracy import accuracy_scores
from vrdjax.tasks.shared.choices import read_choices
from vrdjax.tasks.shared.counting import scored_choices
from vrdjax.tasks.skeleton.data.sets import skeleton_samples


def evaluate(
    annotations: PathLike,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
    protocol: str | None = None,
) -> Json:
    splits, choices = skeleton_samples(annotations, protocol), read_choices(predictions)
    scored = scored_choices(
        splits, annotations, split, choices, predictions, only_predicted, videos
    )
    return accuracy_scores((sample.label, is_right) for sample, is_right in scored)
