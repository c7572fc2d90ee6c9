"""Scoring a prediction file against annotations."""

import pkgutil
from collections.abc import Collection

from vrdjax.errors import InputError
from vrdjax.io.arguments import call_with, checked_arguments
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.tasks import SCORERS
from vrdjax.tasks.relation.data.annotations import Paths


@checked_arguments
def evaluate(
    annotations: Paths,
    split: str,
    predictions: PathLike,
    task: str = "relation",
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
    **options: object,
) -> Json:
    """The official scores, in percent.

    A video without predictions scores zero, unless `only_predicted`. `videos` limits which count.
    For relations, `diagnose=True` adds a "diagnosis", whose recall ceiling is that of `tracklets`,
    or else of the annotated tracks; and `compare`, a second prediction file, adds a "comparison".
    Actions and skeletons take the `protocol` that `prepare` did.
    """
    if task not in SCORERS:
        raise InputError(f"no task {task!r}; choose from {', '.join(SCORERS)}")
    scorer = next(
        each.function
        for each in SCORERS[task]
        if not each.only_if or pkgutil.resolve_name(each.only_if)(annotations)
    )
    options |= {"annotations": annotations, "split": split, "predictions": predictions}
    options |= {"only_predicted": only_predicted, "videos": videos}
    scores: Json = call_with(pkgutil.resolve_name(scorer), f"with --task {task}", options)
    return scores
