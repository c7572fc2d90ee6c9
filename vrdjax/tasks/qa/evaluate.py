"""Scoring answers: overall, by type of question, and by NExT-QA's groups of types."""

from collections.abc import Collection, Iterable

from vrdjax.errors import located
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.records.splits import resolve_split
from vrdjax.tasks.qa.data import question_files, question_samples
from vrdjax.tasks.shared.accuracy import Outcome, accuracy_scores
from vrdjax.tasks.shared.choices import read_choices
from vrdjax.tasks.shared.counting import scored_choices

NEXTQA_GROUPS = {"C": "causal", "T": "temporal", "D": "descriptive"}  # by a type's first letter
NEXTQA_TYPES = {"CW", "CH", "TN", "TP", "TC", "DC", "DL", "DO", "DB"}


def evaluate(
    annotations: PathLike,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
) -> Json:
    files = question_files(annotations)
    with located(annotations):
        name = resolve_split(split, files)[0]
    # A spreadsheet may write 3 as 3.0.
    choices = {
        k.removesuffix(".0"): v.removesuffix(".0") for k, v in read_choices(predictions).items()
    }
    splits = question_samples({name: files[name]})
    scored = scored_choices(
        splits, annotations, split, choices, predictions, only_predicted, videos, "question"
    )
    return answer_scores((sample.source.kind, is_right) for sample, is_right in scored)


def answer_scores(outcomes: Iterable[Outcome]) -> Json:
    """As NExT-QA's script does, this counts its type TP (previous) under TN (next)."""
    outcomes = list(outcomes)
    if not outcomes or not {kind for kind, _ in outcomes} <= NEXTQA_TYPES:
        return accuracy_scores(outcomes)
    scores = accuracy_scores(("TN" if kind == "TP" else kind, right) for kind, right in outcomes)
    groups = accuracy_scores((NEXTQA_GROUPS[kind[0]], right) for kind, right in outcomes)
    return scores | {"by_group": groups["by_type"]}
