"""Detections, or a video, to tracklets."""

import pathlib
from typing import Any

import vrdjax
from vrdjax.errors import InputError, located
from vrdjax.frontend import deepsort
from vrdjax.frontend.appearance import Embed, with_appearance
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.io.files import PathLike, require_not_input
from vrdjax.io.video import VideoFrames
from vrdjax.structures import Tracklet
from vrdjax.tracks.forms import Unstated, read_detections, save_tracklets


def track(
    out: PathLike | None = None,
    *,
    detections: PathLike | None = None,
    video: PathLike | None = None,
    category: str | None = None,
    front_end: FrontEnd | None = None,
    reid: "vrdjax.Model | PathLike | None" = None,
) -> dict[str, list[Tracklet]]:
    """Each video's tracklets. `out` gets MOTChallenge text (.txt) or challenge JSON (.json).

    `reid` is a re-identification model, or its export, to recognise objects by. It looks at
    `video`, which may then come with `detections`.
    """
    front_end = front_end or FrontEnd()
    if out is not None:
        require_not_input(out, detections, video)
        if pathlib.PurePath(out).suffix.lower() not in (".txt", ".json"):
            raise InputError(
                f"{out} must end in .txt (MOTChallenge) or .json (the challenge's form)"
            )
    if reid is not None and video is None:
        raise InputError("--reid needs the pictures; give --video")
    embed = None if reid is None else _embedder(reid)
    if detections is not None and (video is None or embed):
        videos: dict[str, Any] = read_detections(detections, Unstated(category))
        with located(detections):
            if video is not None and embed:
                if len(videos) > 1:
                    raise InputError(f"it has {len(videos)} videos, and --video is one")
                images, least = VideoFrames(video).frames(), front_end.tracker.min_score
                videos = {k: with_appearance(v, images, embed, least) for k, v in videos.items()}
            found = {name: deepsort.track(each, front_end.tracker) for name, each in videos.items()}
    elif video is not None and detections is None:
        tracked = front_end.find_tracklets(VideoFrames(video), embed)
        found = {tracked.id: list(tracked.tracklets)}
    else:
        raise InputError("give either --detections or --video; or both, with --reid")
    if out is not None:
        save_tracklets(out, found)
    return found


def _embedder(reid: "vrdjax.Model | PathLike") -> Embed:
    """Only this imports JAX."""
    model = reid if isinstance(reid, vrdjax.Model) else vrdjax.load(reid)
    return model.require("reid").embed
