"""Videos to predict on, from a user's tracklet file or objects."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.structures import DEFAULT_FPS, Track, Tracklet, Video
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.data.records import VideoFacts
from vrdjax.tasks.relation.queries.segments import is_long
from vrdjax.tracks import checks
from vrdjax.tracks.class_lists import NPY_CLASSES
from vrdjax.tracks.forms import TrackFile, Unstated
from vrdjax.tracks.selection import ClassMatcher, require_appearance


def read_videos(
    tracklets: PathLike,
    facts: VideoFacts,
    annotations: PathLike | None = None,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    category: str | None = None,
    npy_classes: str | None = None,
) -> Iterator[Video]:
    """The videos of a tracklet file, with the classes and the filter of a model's own data."""
    if (annotations is None) == (size is None):
        raise InputError(
            "tracklets need their videos' size; give either --size WxH or --annotations"
        )
    usual = max(
        ("vidvrd", "vidor"), key=lambda k: len({*NPY_CLASSES[k]} & {*facts.vocabulary.classes})
    )
    file = TrackFile(tracklets, Unstated(category, npy_classes, usual))
    headers = {} if annotations is None else Annotations(annotations).headers(file)
    selection = Selection(facts)
    for video_id in file:
        tracks = file[video_id]
        if size:
            length = max((int(track.frames[-1]) + 1 for track in tracks), default=1)
            headers = {video_id: Video(video_id, *size, length, fps=fps or DEFAULT_FPS)}
        with located(f"{tracklets}: video {video_id}"):
            video = selection(headers[video_id], tracks)
        yield video
    with located(tracklets):
        selection.report()


class Selection:
    """Keeps the tracks that a model can use, and counts the others."""

    def __init__(self, facts: VideoFacts) -> None:
        self.facts, self.known, self.filtered = facts, ClassMatcher(facts.vocabulary), 0

    def __call__(self, video: Video, tracks: Iterable[Track]) -> Video:
        tracks, track_filter = list(self.known(tracks)), self.facts.track_filter
        if is_long(video):  # each of its segments keeps its own best
            track_filter = dataclasses.replace(track_filter, best=len(tracks))
        kept = track_filter(tracks)
        if self.facts.appearance_dim:
            require_appearance(kept, self.facts.appearance_dim)
        self.filtered += len(tracks) - len(kept)
        return dataclasses.replace(video, tracklets=kept)

    def report(self, must_keep: bool = True) -> None:
        self.known.report(must_keep)
        if not (self.known.kept or self.known.dropped):
            note("there are no objects in the input, and so no relations")
        if self.filtered:
            rule = self.facts.track_filter
            note(
                f"left out {self.filtered} tracklets: the model takes a video's best {rule.best}, "
                f"of {rule.min_detections} boxes or more and a score of {rule.min_score} or more"
            )


def checked_video(video: Video, appearance_widths: Iterable[int]) -> Video:
    """A video made in Python, held to what a file is."""
    with located(f"video {video.id}"):
        if min(video.width, video.height) <= 0:
            raise InputError(f"its size is {video.width}x{video.height}; give it in pixels")
        tracklets = tuple(map(_checked_tracklet, video.tracklets))
        frame_count = max([video.frame_count, *(each.end for each in tracklets)])
        video = dataclasses.replace(video, frame_count=frame_count, tracklets=tracklets)
        limits.require_at_most(frame_count, limits.FRAMES, "frames")
        if not is_long(video):
            limits.require_at_most(len(tracklets), limits.TRACKLETS, "tracklets")
        for width in appearance_widths:
            require_appearance(tracklets, width)
    return video


def _checked_tracklet(tracklet: Tracklet) -> Tracklet:
    with located(f"tracklet {tracklet.id} ({tracklet.category})"):
        boxes = np.asarray(tracklet.boxes)
        boxes = boxes if boxes.dtype in (np.float32, np.float64) else boxes.astype(float)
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
