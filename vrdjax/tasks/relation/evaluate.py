"""Scoring a prediction file against annotations."""

import pathlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike
from vrdjax.progress import note, progress
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import Triplet, Video
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.data.predictions import PredictionFile
from vrdjax.tasks.relation.data.vidor import VIDOR_ACTIONS
from vrdjax.tasks.relation.metrics.action import action_scores, actions_in
from vrdjax.tasks.relation.metrics.bootstrap import intervals, paired_comparison
from vrdjax.tasks.relation.metrics.diagnosis import Diagnosis
from vrdjax.tasks.relation.metrics.frame import frame_scores
from vrdjax.tasks.relation.metrics.object import object_scores, whole_tracks
from vrdjax.tasks.relation.metrics.relation import relation_scores, tally_video
from vrdjax.tasks.shared.choices import holds_choices
from vrdjax.tasks.shared.counting import counted_ids
from vrdjax.tracks.forms import TrackFile
from vrdjax.tracks.selection import TrackFilter

TASKS = ("relation", "object", "frame", "action", "reid", "skeleton", "qa")


def evaluate(
    annotations: PathLike,
    split: str,
    predictions: PathLike,
    task: str = "relation",
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
    *,
    diagnose: bool = False,
    tracklets: PathLike | None = None,
    compare: PathLike | None = None,
    protocol: str | None = None,
) -> dict[str, Any]:
    """The challenge's scores, in percent.

    A video without predictions scores zero, unless `only_predicted`. `videos` limits which count.
    For relations, `diagnose` adds a "diagnosis", whose recall ceiling is that of `tracklets`, or
    else of the annotated tracks; and `compare`, a second prediction file, adds a "comparison".
    The task "action" is VidOR's detection, or a class for each clip, as the predictions are.
    """
    if task not in TASKS:
        raise InputError(f"no task {task!r}; choose from {', '.join(TASKS)}")
    if task != "relation" and (diagnose or compare):
        raise InputError("--diagnose and --compare are for the relation task")
    if task in ("reid", "skeleton", "qa") or (task == "action" and holds_choices(predictions)):
        from vrdjax.api.recognition import recognition_scores

        return recognition_scores(
            task, annotations, split, predictions, only_predicted, videos, protocol
        )
    source, file = Annotations(annotations), PredictionFile(predictions)
    truths = _counted_videos(source, split, file, only_predicted, videos)
    scores: dict[str, Any]
    if task == "relation":
        unseen = unseen_triplets(source, split)
        scores = _relation_scores(truths, file, unseen, diagnose, tracklets, compare)
    elif task in ("object", "frame"):
        tracks = ((whole_tracks(v.objects), file.tracks(v.id)) for v in truths)
        scores = object_scores(tracks) if task == "object" else frame_scores(tracks)
    else:
        pairs = ((actions_in(v.relations, VIDOR_ACTIONS), file.actions(v.id)) for v in truths)
        scores = action_scores(pairs)
    if not scores:
        raise InputError(f"{annotations}: the videos counted in {split} have no {task} to find")
    if file.inverted:
        note(
            f"{predictions}: {file.inverted} boxes are inverted; scored as the official script does"
        )
    return scores


def _relation_scores(
    videos: Iterable[Video],
    file: PredictionFile,
    unseen: set[Triplet],
    diagnose: bool,
    tracklets: PathLike | None,
    compare: PathLike | None,
) -> dict[str, Any]:
    other = None if compare is None else PredictionFile(compare)
    tracks = None if tracklets is None else TrackFile(tracklets)
    diagnosis, tallies, theirs = Diagnosis(), [], []
    for video in videos:
        guesses = file.relations(video.id)
        tallies.append(tally_video(video.relations, guesses, unseen))
        if other:
            theirs.append(tally_video(video.relations, other.relations(video.id)))
        if diagnose:
            seen = video.objects if tracks is None else TrackFilter()(tracks.get(video.id, ()))
            diagnosis.add(video.relations, guesses, seen)
    scores, ours = relation_scores(tallies), [each.overall for each in tallies if each.overall]
    if scores and diagnose:
        source = "annotated tracks" if tracks is None else "tracklets"
        more = {"ceiling_of": source, "intervals": intervals(ours)}
        scores["diagnosis"] = diagnosis.summary() | more
    if scores and other:
        scores["comparison"] = paired_comparison(ours, [t.overall for t in theirs if t.overall])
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
    ids = counted_ids(
        names, f"{source.path}: {split}", file.videos, file.path, only_predicted, wanted
    )
    return (source.video(names[video_id]) for video_id in progress(ids, "video", len(ids)))


def read_video_ids(path: PathLike) -> list[str]:
    """Separated by white space or commas."""
    try:
        return pathlib.Path(path).read_text("utf-8-sig").replace(",", " ").split()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as that") from None
