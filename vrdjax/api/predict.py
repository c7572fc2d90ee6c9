"""Predictions to a file in the challenge's submission format."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from vrdjax.api.model import Model, load
from vrdjax.api.videos import Selection
from vrdjax.data.predictions import write_predictions
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike, require_not_input
from vrdjax.progress import progress
from vrdjax.structures import Relation, Track, Video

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
    **options: Any,
) -> int:
    """Predict on a split of records, or on tracklets; return the number of videos.

    With `tracklets`, `options` are those of `Model.read_videos`.
    """
    require_not_input(out, tracklets, options.get("annotations"))
    model = _loaded(model)
    if data is not None and split is not None and tracklets is None:
        results = model.predict_records(data, split)
    elif tracklets is not None and data is None:
        results = model.predict_videos(model.read_videos(tracklets, **options))
    else:
        raise InputError("give either --data RECORDS with --split, or --tracklets")
    return write_predictions(out, ((v.id, found) for v, found in progress(results, "video")))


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
    from vrdjax.frontend.video import VideoFrames
    from vrdjax.viz.overlay import write_overlay

    for written, other in [(out, None), (overlay, out)]:
        if written is not None:
            require_not_input(written, video, other)
    frames, model = VideoFrames(video, fps), _loaded(model)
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


def _loaded(model: Models) -> Model:
    if isinstance(model, Model):
        return model
    return load(model) if isinstance(model, str | os.PathLike) else load(*model)
