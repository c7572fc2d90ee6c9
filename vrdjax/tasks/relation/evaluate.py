"""Scoring a prediction file against annotations, as the VRU challenge does."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator

from vrdjax.errors import InputError, refuse_options
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.progress import note, progress
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import Relation, Triplet
from vrdjax.tasks.relation.data.annotations import Annotations, File, Paths
from vrdjax.tasks.relation.data.label_lists import VIDOR_ACTIONS, Subset, subset_rule
from vrdjax.tasks.relation.data.predictions import PredictionFile
from vrdjax.tasks.relation.metrics.action import action_scores, actions_in
from vrdjax.tasks.relation.metrics.bootstrap import intervals, paired_comparison
from vrdjax.tasks.relation.metrics.diagnosis import Diagnosis
from vrdjax.tasks.relation.metrics.frame import frame_scores
from vrdjax.tasks.relation.metrics.object import object_scores
from vrdjax.tasks.relation.metrics.relation import relation_scores, tally_video
from vrdjax.tasks.shared.counting import counted_ids
from vrdjax.tracks.class_names import ClassNames
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.options import ScoreScale, TrackOptions
from vrdjax.tracks.selection import filled


class _Counted:
    """A split's videos that count, beside a file of predictions for them."""

    def __init__(
        self,
        annotations: Paths,
        split: str,
        predictions: PathLike,
        only_predicted: bool,
        videos: Collection[str] | None,
    ) -> None:
        self.source, self.split = Annotations(annotations), split
        self.labels = self.source.labels.classes | self.source.labels.predicates
        self.file, files = PredictionFile(predictions, self.labels), self.source.files_by_id(split)
        place = f"{self.source.path}: {split}"
        ids = counted_ids(files, place, self.file.videos, predictions, only_predicted, videos)
        self._files = [(video_id, files[video_id]) for video_id in ids]

    def __iter__(self) -> Iterator[tuple[str, File]]:
        return progress(self._files, "video", len(self._files))

    def checked(self, scores: Json, noun: str) -> Json:
        if not scores:
            raise InputError(
                f"{self.source.path}: the videos counted in {self.split} have no {noun} to find"
            )
        if count := self.file.inverted:
            note(
                f"{self.file.path}: {count} boxes are inverted; scored as the official script does"
            )
        return scores


def evaluate(
    annotations: Paths,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
    diagnose: bool = False,
    tracklets: PathLike | None = None,
    class_names: ClassNames | None = None,
    scores: ScoreScale | None = None,
    compare: PathLike | None = None,
    subset: Subset | None = None,
) -> Json:
    """`tracklets` give the diagnosis its recall ceiling, in place of the annotated tracks."""
    counted = _Counted(annotations, split, predictions, only_predicted, videos)
    source, tracks = counted.source, None
    if tracklets is None:
        refuse_options({"class_names": class_names, "scores": scores}, "without --tracklets")
    else:
        options = TrackOptions(None, class_names, scores, known_classes=source.labels.classes)
        tracks, diagnose = TrackSource(tracklets, options), True
    other = None if compare is None else PredictionFile(compare, counted.labels)
    unseen, diagnosis, tallies, theirs = unseen_triplets(source, split), Diagnosis(), [], []
    is_kept = subset_rule(subset, source.labels.predicates) if subset else None

    def kept(relations: Iterable[Relation]) -> list[Relation]:
        return [each for each in relations if is_kept is None or is_kept(each.triplet)]

    for _, file in counted:
        video = source.video(file)
        video = dataclasses.replace(video, relations=tuple(kept(video.relations)))
        guesses = kept(counted.file.relations(video.id))
        tallies.append(tally_video(video.relations, guesses, unseen))
        if other:
            theirs.append(tally_video(video.relations, kept(other.relations(video.id))))
        if tracks is not None:
            found = (
                tracks.tracks(video.id, (video.width, video.height)) if video.id in tracks else []
            )
            diagnosis.add(video.relations, guesses, filled(found, video.fps))
        elif diagnose:
            diagnosis.add(video.relations, guesses, video.objects)
    result = counted.checked(relation_scores(tallies), "relation")
    ours = [each.overall for each in tallies if each.overall]
    if diagnose:
        ceiling_of = "annotated tracks" if tracks is None else "tracklets"
        result["diagnosis"] = diagnosis.summary() | {
            "ceiling_of": ceiling_of,
            "intervals": intervals(ours),
        }
    if other:
        result["comparison"] = paired_comparison(ours, [t.overall for t in theirs if t.overall])
    return result


def evaluate_objects(
    annotations: Paths,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
) -> Json:
    counted = _Counted(annotations, split, predictions, only_predicted, videos)
    pairs = ((counted.source.tracks(file), counted.file.tracks(name)) for name, file in counted)
    return counted.checked(object_scores(pairs), "object")


def evaluate_frames(
    annotations: Paths,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
) -> Json:
    counted = _Counted(annotations, split, predictions, only_predicted, videos)
    pairs = ((counted.source.tracks(file), counted.file.tracks(name)) for name, file in counted)
    return counted.checked(frame_scores(pairs), "object")


def evaluate_actions(
    annotations: Paths,
    split: str,
    predictions: PathLike,
    only_predicted: bool = False,
    videos: Collection[str] | None = None,
) -> Json:
    counted = _Counted(annotations, split, predictions, only_predicted, videos)
    pairs = (
        (
            actions_in(counted.source.video(file).relations, VIDOR_ACTIONS),
            counted.file.actions(name),
        )
        for name, file in counted
    )
    return counted.checked(action_scores(pairs), "action")


def unseen_triplets(source: Annotations, split: str) -> set[Triplet]:
    """Those that occur anywhere in the split and nowhere in training, if there is any training."""
    split, training = resolve_split(split, source.splits)[0], find_split("train", source.splits)
    return (
        set()
        if training is None
        else source.labels.triplets[split] - source.labels.triplets[training]
    )


def is_annotation(annotations: Paths) -> bool:
    """Whether these are annotations of relations, rather than, say, folders of clips."""
    try:
        source = Annotations(annotations)
        source.header(next(iter(source.splits.values()))[0])
    except InputError:
        return False
    return True
