"""Videos to predict on, from a user's tracklet file or objects."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from vrdjax import limits
from vrdjax.data import checks
from vrdjax.data.annotations import Annotations
from vrdjax.data.tracklets import ClassMatcher, TrackFile, require_appearance
from vrdjax.data.video_records import VideoFacts
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike
from vrdjax.progress import note
from vrdjax.structures import Track, Tracklet, Video


def read_videos(
    tracklets: PathLike,
    facts: VideoFacts,
    annotations: PathLike | None,
    size: tuple[int, int] | None,
) -> Iterator[Video]:
    if (annotations is None) == (size is None):
        raise InputError(
            "tracklets need their videos' size; give either --size WxH or --annotations"
        )
    file, known, filtered = TrackFile(tracklets), ClassMatcher(facts.vocabulary), 0
    headers = {} if annotations is None else Annotations(annotations).headers(file)
    for video_id in file:
        tracks = list(known(file[video_id]))
        with located(f"{tracklets}: video {video_id}"):
            kept = facts.track_filter(tracks)
            if facts.appearance_dim:
                require_appearance(kept, facts.appearance_dim)
        filtered += len(tracks) - len(kept)
        if size:
            length = max((int(track.frames[-1]) + 1 for track in tracks), default=1)
            headers = {video_id: Video(video_id, *size, length)}
        yield dataclasses.replace(headers[video_id], tracklets=kept)
    with located(tracklets):
        known.report()
    if filtered:
        note(f"left out {filtered} tracklets by the model's filter, {facts.track_filter}")


def checked_video(video: Video, appearance_widths: Iterable[int]) -> Video:
    """A video made in Python, held to what a file is."""
    with located(f"video {video.id}"):
        if min(video.width, video.height) <= 0:
            raise InputError(f"its size is {video.width}x{video.height}; give it in pixels")
        limits.require_at_most(len(video.tracklets), limits.TRACKLETS, "tracklets")
        tracklets = tuple(map(_checked_tracklet, video.tracklets))
        for width in appearance_widths:
            require_appearance(tracklets, width)
    return dataclasses.replace(video, tracklets=tracklets)


def _checked_tracklet(tracklet: Tracklet) -> Tracklet:
    with located(f"tracklet {tracklet.id} ({tracklet.category})"):
        boxes = np.asarray(tracklet.boxes, float)
        if boxes.ndim != 2 or boxes.shape[1] != 4 or not len(boxes) or tracklet.begin < 0:
            raise InputError("it needs boxes of shape [frames, 4], from frame 0 or later")
        if not np.isfinite(tracklet.score):
            raise InputError(f"its score is {tracklet.score}")
        limits.require_at_most(tracklet.end, limits.FRAMES, "frames")
        checks.require_finite(boxes, range(*tracklet.span))
        checks.require_pixels(boxes)
        checks.require_upright(Track("", np.arange(*tracklet.span), boxes))
        appearance = tracklet.appearance
        if appearance is not None:
            appearance = np.atleast_2d(checks.as_features(appearance))
    if boxes is tracklet.boxes and appearance is tracklet.appearance:
        return tracklet
    return dataclasses.replace(tracklet, boxes=boxes, appearance=appearance)
