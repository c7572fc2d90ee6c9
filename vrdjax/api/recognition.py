"""Scoring the tasks that recognise: actions, skeletons, answers and people."""

from collections.abc import Collection
from typing import Any

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.records.splits import resolve_split
from vrdjax.tasks.action.data import clip_samples
from vrdjax.tasks.qa.data import question_files, question_samples
from vrdjax.tasks.reid.data import Person, labels_of, people_samples
from vrdjax.tasks.reid.metrics import retrieval_scores
from vrdjax.tasks.reid.predictions import read_distances
from vrdjax.tasks.shared.accuracy import accuracy_scores
from vrdjax.tasks.shared.choices import read_choices
from vrdjax.tasks.shared.counting import counted_ids
from vrdjax.tasks.shared.samples import Sample, samples_of
from vrdjax.tasks.skeleton.data.sets import skeleton_samples


def recognition_scores(
    task: str,
    annotations: PathLike,
    split: str,
    predictions: PathLike,
    only_predicted: bool,
    wanted: Collection[str] | None,
    protocol: str | None,
) -> dict[str, Any]:
    if task == "qa":
        files = question_files(annotations)
        with located(annotations):
            name = resolve_split(split, files)[0]
        splits = question_samples({name: files[name]})
    elif task == "reid":
        splits = people_samples(annotations)
    else:
        splits = (clip_samples if task == "action" else skeleton_samples)(annotations, protocol)
    with located(annotations):
        samples = samples_of(splits, split)
    if task == "reid":
        if only_predicted or wanted is not None:
            raise InputError(
                "every query counts in re-identification; drop --videos and --only-predicted"
            )
        scores = _retrieval(samples, predictions)
    else:
        choices, known = read_choices(predictions), {sample.id: sample for sample in samples}
        if task == "qa":  # a spreadsheet may write 3 as 3.0
            choices = {k.removesuffix(".0"): v.removesuffix(".0") for k, v in choices.items()}
        place, noun = f"{annotations}: {split}", "question" if task == "qa" else "clip"
        ids = counted_ids(known, place, choices, predictions, only_predicted, wanted, noun)
        scores = _accuracy([known[each] for each in ids], choices, task == "qa")
    if not scores:
        raise InputError(f"{annotations}: {split} has no labels to score against")
    return scores


def _accuracy(samples: list[Sample], choices: dict[str, str], is_qa: bool) -> dict[str, Any]:
    labels = {sample.label for sample in samples} - {""}
    if labels and choices and not labels & set(choices.values()):
        note(f"no prediction is among the labels, which are like {min(labels)!r}")
    return accuracy_scores(
        (each.source.kind if is_qa else each.label, choices.get(each.id) == each.label)
        for each in samples
        if each.label
    )


def _retrieval(samples: list[Sample], predictions: PathLike) -> dict[str, Any]:
    people = [Person.of(sample.id) for sample in samples]
    query, gallery = ([each for each in people if each.is_query == role] for role in (True, False))
    if not (query and gallery):
        return {}
    distances = read_distances(predictions, *([each.name for each in p] for p in (query, gallery)))
    return retrieval_scores(distances, labels_of(query), labels_of(gallery))
