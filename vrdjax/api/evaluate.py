"""Scoring a prediction file against annotations."""

import pathlib
from collections.abc import Collection, Iterator
from typing import Any

from vrdjax.data.annotations import Annotations
from vrdjax.data.labels import VIDOR_ACTIONS
from vrdjax.data.predictions import PredictionFile
from vrdjax.data.splits import find_split, resolve_split
from vrdjax.errors import InputError
from vrdjax.files import PathLike
from vrdjax.metrics.action import action_scores, actions_in
from vrdjax.metrics.object import object_scores, whole_tracks
from vrdjax.metrics.relation import relation_scores, tally_video
from vrdjax.progress import note, progress
from vrdjax.structures import Triplet, Video

TASKS = ("relation", "object", "action")


def evaluate(
    annotations: PathLike,
    split: str,
    predictions: PathLike,
    task: str = "relation",
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
) -> dict[str, Any]:
    """The challenge's scores, in percent.

    A video without predictions scores zero, unless `only_predicted`. `videos` limits which count.
    """
    source, file = Annotations(annotations), PredictionFile(predictions)
    truths = _counted_videos(source, split, file, only_predicted, videos)
    scores: dict[str, Any]
    if task == "relation":
        unseen = unseen_triplets(source, split)
        tallies = [tally_video(v.relations, file.relations(v.id), unseen) for v in truths]
        scores = relation_scores(tallies)
    elif task == "object":
        scores = object_scores((whole_tracks(v.objects), file.tracks(v.id)) for v in truths)
    elif task == "action":
        pairs = ((actions_in(v.relations, VIDOR_ACTIONS), file.actions(v.id)) for v in truths)
        scores = action_scores(pairs)
    else:
        raise InputError(f"no task {task!r}; choose from {', '.join(TASKS)}")
    if not scores:
        raise InputError(f"{annotations}: the videos counted in {split} have no {task} to find")
    if file.inverted:
        note(
            f"{predictions}: {file.inverted} boxes are inverted; scored as the official script does"
        )
    return scores


def unseen_triplets(source: Annotations, split: str) -> set[Triplet]:
    """Those that occur anywhere in the split and nowhere in training, if there is any training."""
    split, training = resolve_split(split, source.splits)[0], find_split("train", source.splits)
    if training in (None, split):
        return set()
    here, trained = (
        set().union(*(source.summary(name).triplets for name in source.files(each)))
        for each in (split, "train")
    )
    return here - trained


def _counted_videos(
    source: Annotations,
    split: str,
    file: PredictionFile,
    only_predicted: bool,
    wanted: Collection[str] | None,
) -> Iterator[Video]:
    names = source.names_by_id(split)
    if missing := sorted(set(wanted or ()) - names.keys()):
        raise InputError(
            f"{source.path}: {split} has no video {missing[0]!r}; check the list of ids"
        )
    if len(file.videos) and not any(video_id in file.videos for video_id in names):
        raise InputError(
            f"{file.path} names no video of {split} (it has {next(iter(file.videos))!r}); "
            "check --split and the video ids"
        )
    ids = list(names if wanted is None else dict.fromkeys(wanted))
    predicted = [video_id for video_id in ids if video_id in file.videos]
    if only_predicted and not predicted:
        raise InputError(f"{file.path} names none of the videos to count")
    if only_predicted:
        ids = predicted
    elif len(predicted) < len(ids):
        note(f"{len(ids) - len(predicted)} videos have no predictions and score zero")
    return (source.video(names[video_id]) for video_id in progress(ids, "video", len(ids)))


def read_video_ids(path: PathLike) -> list[str]:
    """Separated by white space or commas."""
    try:
        return pathlib.Path(path).read_text("utf-8-sig").replace(",", " ").split()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as that") from None
