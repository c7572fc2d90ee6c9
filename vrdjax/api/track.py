"""Detections, or a video, to tracklets."""

import pathlib

from vrdjax.data.tracks.files import Unstated, read_detections, save_tracklets
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike, require_not_input
from vrdjax.frontend import deepsort
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.frontend.video import VideoFrames
from vrdjax.structures import Tracklet


def track(
    out: PathLike | None = None,
    *,
    detections: PathLike | None = None,
    video: PathLike | None = None,
    category: str | None = None,
    front_end: FrontEnd | None = None,
) -> dict[str, list[Tracklet]]:
    """Each video's tracklets. `out` gets MOTChallenge text (.txt) or challenge JSON (.json)."""
    front_end = front_end or FrontEnd()
    if out is not None:
        require_not_input(out, detections, video)
        if pathlib.PurePath(out).suffix.lower() not in (".txt", ".json"):
            raise InputError(
                f"{out} must end in .txt (MOTChallenge) or .json (the challenge's form)"
            )
    if detections is not None and video is None:
        videos = read_detections(detections, Unstated(category))
        with located(detections):
            found = {name: deepsort.track(each, front_end.tracker) for name, each in videos.items()}
    elif video is not None and detections is None:
        tracked = front_end.find_tracklets(VideoFrames(video))
        found = {tracked.id: list(tracked.tracklets)}
    else:
        raise InputError("give either --detections or --video")
    if out is not None:
        save_tracklets(out, found)
    return found
