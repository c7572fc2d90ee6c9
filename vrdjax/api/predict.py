"""Predictions to a file in each challenge's submission format."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from vrdjax.api.model import Model, load
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, require_not_input
from vrdjax.progress import progress
from vrdjax.structures import Relation, Track, Video
from vrdjax.tasks.relation.data.predictions import write_predictions
from vrdjax.tasks.relation.inputs import Selection

Models: TypeAlias = Model | PathLike | Sequence[PathLike]


class Found(NamedTuple):
    video: Video  # with the tracklets that the model saw
    relations: list[Relation]  # best first
    seconds: Callable[[int], float]  # when a frame begins


def predict(
    model: Models,
    out: PathLike,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    clips: PathLike | None = None,
    **options: Any,
) -> int:
    """Predict on a split of records, on tracklets or on clips; return how many items there were.

    With `tracklets`, `options` are those of `Model.read_videos`. `clips` is for an action model.
    """
    require_not_input(out, tracklets, clips, options.get("annotations"))
    model = loaded(model)
    results: Iterator[Any]
    if data is not None and split is not None and tracklets is clips is None:
        results = model.predict_records(data, split)
    elif tracklets is not None and data is clips is None:
        results = model.predict_videos(model.read_videos(tracklets, **options))
    elif clips is not None and data is tracklets is None:
        results = model.classify(clips)
    else:
        raise InputError("give either --data RECORDS with --split, or --tracklets")
    return model.members[0].task.write_predictions(out, progress(results, "predicting"))


def predict_video(
    video: PathLike,
    out: PathLike | None = None,
    model: Models = (),
    *,
    overlay: PathLike | None = None,
    fps: float | None = None,
    front_end: Any = None,
) -> Found:
    """Detect, track and relate the objects in a video file or a folder of frames."""
    from vrdjax.frontend.pipeline import FrontEnd
    from vrdjax.io.video import VideoFrames
    from vrdjax.viz.overlay import write_overlay

    for written, other in [(out, None), (overlay, out)]:
        if written is not None:
            require_not_input(written, video, other)
    frames, model = VideoFrames(video, fps), loaded(model).require("relation")
    tracked, selection = (front_end or FrontEnd()).find_tracklets(frames), Selection(model.facts)
    with located(video):
        tracked = selection(tracked, map(Track.of, tracked.tracklets))
    selection.report(must_keep=False)
    relations = model.predict(tracked)
    if out is not None:
        write_predictions(out, [(tracked.id, relations)])
    if overlay is not None:
        write_overlay(overlay, frames, tracked.tracklets, relations)
    return Found(tracked, relations, frames.seconds)


def loaded(model: Models) -> Model:
    if isinstance(model, Model):
        return model
    return load(model) if isinstance(model, str | os.PathLike) else load(*model)
