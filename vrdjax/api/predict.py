"""Predictions to a file: the relation table, or a challenge's submission."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from vrdjax.api.model import Model, load, split_options
from vrdjax.errors import InputError, refuse_options
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike, as_path, require_not_input, require_suffix
from vrdjax.io.json_files import Json
from vrdjax.io.media import media_files
from vrdjax.io.video import VideoFrames
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation.data.annotations import listed
from vrdjax.tasks.relation.pipeline import SUFFIXES, RelationPipeline, is_challenge
from vrdjax.tracks.options import TrackOptions
from vrdjax.training.task import Written
from vrdjax.viz.overlay import write_overlay

Models: TypeAlias = Model | PathLike | Sequence[PathLike]


class Found(NamedTuple):
    video: Video  # with the tracklets that the model saw
    relations: list[Relation]  # best first
    seconds: Callable[[int], float]  # when a frame begins


@checked_arguments
def predict(
    model: Models,
    out: PathLike,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    clips: PathLike | None = None,
    **options: object,
) -> int:
    """Predict on a split of records, on tracklets or on clips; return how many items there were.

    The suffix of `out` gives its form. `options` are those of `Model.predict_videos`; and with
    `tracklets`, those of `Model.read_videos`. `clips` is for an action model.
    """
    return write(loaded(model), out, options, data, split, tracklets, clips).items


def write(
    model: Model,
    out: PathLike,
    options: Json,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    clips: PathLike | None = None,
) -> Written:
    choice, reading = split_options(options)
    if sum(each is not None for each in (data, tracklets, clips)) != 1:
        raise InputError("give either --data RECORDS with --split, or --tracklets")
    if tracklets is None:
        refuse_options(reading, "without --tracklets")
    if data is None:
        refuse_options({"split": split}, "without --data")
    refuse_options({"challenge": choice.get("challenge")}, "here: the suffix of out gives the form")
    pipeline, inputs = model.pipeline(**choice), [*model.paths, data, *media_files(clips)]
    items: Iterator[object]
    if tracklets is not None:
        items = model.read_videos(tracklets, **reading)
        inputs += _read_with(tracklets, reading)
    elif clips is not None:
        items = model.read_clips(clips)
    elif data is not None and split is not None:
        items = model.read_records(data, split)
    else:
        raise InputError("--data needs --split")
    require_not_input(out, *inputs)
    return pipeline.write(out, items)


@checked_arguments
def predict_video(
    video: PathLike,
    out: PathLike | None = None,
    model: Models = (),
    *,
    overlay: PathLike | None = None,
    fps: float | None = None,
    front_end: FrontEnd | None = None,
    **options: object,
) -> Found:
    """Detect, track and relate the objects in a video file or a folder of frames."""
    model, front_end = loaded(model).require("relation"), front_end or FrontEnd()
    pipeline = model.pipeline(**options)
    assert isinstance(pipeline, RelationPipeline)
    pipeline.must_know_a_class = False
    require_suffix(out, *SUFFIXES)
    require_suffix(overlay, ".mp4")
    for written, other in [(out, None), (overlay, out)]:
        require_not_input(written, *media_files(video), *model.paths, front_end.detector, other)
    frames = VideoFrames(video, fps)
    ranks = pipeline.challenge or is_challenge(out)
    ((seen, found),) = pipeline.find([front_end.find_tracklets(frames)], ranks)
    if out is not None:
        pipeline.save(out, [(seen, found)])
    if overlay is not None:
        write_overlay(overlay, frames, seen.tracklets, found.events)
    return Found(seen, found.ranking if pipeline.challenge else found.events, seen.seconds)


def loaded(model: Models) -> Model:
    if isinstance(model, Model):
        return model
    return load(model) if isinstance(model, str | os.PathLike) else load(*model)


def _read_with(tracklets: PathLike, reading: Json) -> list[PathLike]:
    files = TrackOptions(class_names=reading.get("class_names")).files(as_path(tracklets))
    return [*files, *listed(reading.get("annotations") or ())]
