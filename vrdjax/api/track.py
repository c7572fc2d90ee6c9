"""Detections, or a video, to tracklets."""

import os
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from PIL import Image

import vrdjax
from vrdjax.errors import InputError, refuse_options
from vrdjax.frontend.linking import link_file
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.geometry import Floats
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike, as_path
from vrdjax.io.media import media_files
from vrdjax.io.video import VideoFrames
from vrdjax.structures import Tracklet, Video
from vrdjax.tracks.class_names import ClassNames
from vrdjax.tracks.forms import TrackSource, require_writable, save_tracklets
from vrdjax.tracks.options import ScoreScale, TrackOptions


@runtime_checkable
class Embedder(Protocol):
    """A `Model`, which is not named here because it imports JAX."""

    paths: Sequence[PathLike]

    def embed(self, images: Sequence[Image.Image]) -> Floats: ...


@checked_arguments
def track(
    out: PathLike | None = None,
    *,
    detections: PathLike | None = None,
    video: PathLike | None = None,
    size: tuple[int, int] | None = None,
    category: str | None = None,
    class_names: ClassNames | None = None,
    scores: ScoreScale | None = None,
    front_end: FrontEnd | None = None,
    reid: Embedder | PathLike | None = None,
) -> dict[str, list[Tracklet]]:
    """Each video's tracklets. `out` gets MOTChallenge text (.txt), a .csv or a .json.

    `reid` is a re-identification model, or its export, to recognise objects by. It looks at
    `video`, which may then come with `detections`.
    """
    front_end, options = front_end or FrontEnd(), TrackOptions(category, class_names, scores)
    if reid is not None and video is None:
        raise InputError("--reid needs the pictures; give --video")
    if isinstance(reid, str | os.PathLike):
        reid = vrdjax.load(reid).require("reid")
    if out is not None:
        inputs = [*media_files(video), front_end.detector, *(reid.paths if reid else ())]
        inputs += options.files(as_path(detections)) if detections else []
        require_writable(out, inputs)
    embed = None if reid is None else reid.embed

    if detections is not None and (video is None or embed):
        linked = link_file(TrackSource(detections, options), front_end, size, video, embed)
        found = [Video(name, 0, 0, 0, tuple(each)) for name, each in linked.items()]
    elif video is not None and detections is None:
        of_files = {
            "size": size,
            "category": category,
            "class_names": class_names,
            "scores": scores,
        }
        refuse_options(of_files, "without --detections")
        found = [front_end.find_tracklets(VideoFrames(video), embed)]
    else:
        raise InputError("give either --detections or --video; or both, with --reid")
    if out is not None:
        save_tracklets(out, found, options.numbering)
    return {each.id: list(each.tracklets) for each in found}
