"""Tracklets from a file of another program's detections."""

from collections.abc import Iterable

import numpy as np

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.frontend.appearance import Embed, with_appearance
from vrdjax.frontend.deepsort import DeepSort
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.io.files import PathLike
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note
from vrdjax.structures import Detections, Tracklet
from vrdjax.tracks.forms import TrackSource


def link_file(
    source: TrackSource,
    front_end: FrontEnd,
    size: tuple[int, int] | None = None,
    video: PathLike | None = None,
    embed: Embed | None = None,
) -> dict[str, list[Tracklet]]:
    """It is an error if there are detections, and none of them is in a track."""
    settings = front_end.tracker
    of_detector = {k: v for k, v in front_end.changes().items() if k not in settings.changes()}
    refuse_options(of_detector, "with --detections")
    frames = None if video is None else VideoFrames(video, stored_pixels=True)
    if frames:
        refuse_options({"size": size}, "with --video")
        if len(source) > 1:
            raise InputError(f"{source.path} has {len(source)} videos, and --video is one")
    found, reasons = {}, []
    for video_id in source:
        listed = source.detections(video_id, frames.size if frames else size, settings.min_score)
        with located(source.place(video_id)):
            if not embed and all(each.appearance is None for each in listed):
                changes = settings.changes()
                by_looks = {name: changes.get(name) for name in ("max_cosine_distance", "gallery")}
                refuse_options(by_looks, "to detections without appearance features")
            gaps = np.diff([each.frame for each in listed])
            tracker = DeepSort(settings.for_stride(int(np.median(gaps)) if len(gaps) > 1 else 1))
            stream: Iterable[Detections] = listed
            if frames and embed:
                stream = with_appearance(listed, frames.frames(), embed, settings.min_score)
            for detections in stream:
                tracker.update(detections)
        found[video_id] = tracker.finish()
        reasons += [f"{source.place(video_id)}: {why}" for why in [tracker.reasons()] if why]
    if reasons and not any(found.values()):
        raise InputError(f"{reasons[0]}; so there is no track. Lower that setting")
    for reason in reasons:
        note(reason)
    return found
