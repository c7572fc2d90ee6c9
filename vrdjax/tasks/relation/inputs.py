"""Videos to predict on, from a user's tracks or objects."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.arguments import require_fields
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.structures import DEFAULT_FPS, Track, Tracklet, Video, Vocabulary
from vrdjax.tasks.relation.data.annotations import Annotations, Paths
from vrdjax.tracks import checks
from vrdjax.tracks.class_lists import VIDOR_CLASSES, VIDVRD_CLASSES
from vrdjax.tracks.class_names import ClassNames
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.in_memory import InMemory
from vrdjax.tracks.options import NpyClasses, ScoreScale, TrackOptions
from vrdjax.tracks.selection import LONGEST_GAP, filled, require_appearance

HeadersOf: TypeAlias = Callable[[TrackSource], Iterable[tuple[str, Video | None]]]


def read_videos(
    tracklets: PathLike | InMemory,
    vocabulary: Vocabulary,
    headers_of: HeadersOf | None = None,
    /,
    annotations: Paths | None = None,
    size: tuple[int, int] | None = None,
    fps: float | None = None,
    category: str | None = None,
    class_names: ClassNames | None = None,
    scores: ScoreScale | None = None,
    npy_classes: NpyClasses | None = None,
    max_gap: float = LONGEST_GAP,
) -> Iterator[Video]:
    """The videos of a file, a folder or a table of tracks, for a model with this vocabulary.

    `headers_of` chooses the videos, and gives the size and the rate of those that it knows.
    """
    if annotations is not None and size is not None:
        raise InputError("give either --size WxH or --annotations, not both")
    if min(size or [1]) <= 0 or not (fps is None or 0 < fps < math.inf) or not max_gap >= 0:
        raise InputError(
            "the size and the frame rate must be above 0, and the longest gap not below"
        )
    known = set(vocabulary.classes)
    is_vidor = len(known.intersection(VIDOR_CLASSES)) > len(known.intersection(VIDVRD_CLASSES))
    options = TrackOptions(
        category, class_names, scores, npy_classes, known, "vidor" if is_vidor else "vidvrd"
    )
    source = TrackSource(tracklets, options)
    headers = {} if annotations is None else Annotations(annotations).headers(source)
    cuts = 0
    chosen = headers_of(source) if headers_of else ((each, headers.get(each)) for each in source)
    for video_id, told in chosen:
        stated = told or source.header(video_id)
        video = _header(video_id, stated, size, fps)
        tracks = source.tracks(video_id, (video.width, video.height))
        with located(source.place(video_id)):
            whole = filled(tracks, video.fps, max_gap)
            end = max([1, *(each.end for each in whole)])
            if stated:
                checks.require_no_longer(end, video.frame_count)
        cuts += len(whole) - len(tracks)
        yield dataclasses.replace(video, frame_count=max(video.frame_count, end), tracklets=whole)
    if cuts:
        note(f"{cuts} gaps in tracks are longer than --max-gap {max_gap:g} s, and were not filled")


def _header(
    video_id: str, stated: Video | None, size: tuple[int, int] | None, fps: float | None
) -> Video:
    if stated is None and size is None:
        raise InputError(
            "tracklets need their videos' size; give --size WxH, --annotations or --video"
        )
    if stated is None:
        assert size
        return Video(video_id, int(size[0]), int(size[1]), 1, fps=fps or DEFAULT_FPS)
    if size and tuple(size) != (stated.width, stated.height):
        raise InputError(
            f"the tracks of {video_id} are of frames of {stated.width}x{stated.height}; drop --size"
        )
    return (
        stated if fps in (None, stated.fps) else dataclasses.replace(stated, fps=fps or 0, times=())
    )


def checked_video(video: Video, appearance_widths: Iterable[int]) -> Video:
    """A video made in Python, held to what a file is."""
    with located(f"video {video.id}"):
        if min(video.width, video.height) <= 0 or not 0 < video.fps < math.inf:
            raise InputError(
                f"it is {video.width}x{video.height} at {video.fps} fps; each must be above 0"
            )
        tracklets = tuple(map(_checked_tracklet, video.tracklets))
        frame_count = max([video.frame_count, *(each.end for each in tracklets)])
        limits.require_at_most(frame_count, limits.FRAMES, "frames")
        checks.require_within([each.boxes for each in tracklets], (video.width, video.height))
        for width in appearance_widths:
            require_appearance(tracklets, width)
    return dataclasses.replace(video, frame_count=frame_count, tracklets=tracklets)


def typed_video(video: Video) -> Video:
    """Refuse a video, or a tracklet in it, with a field of a wrong type."""
    if not isinstance(video, Video):
        raise InputError(f"expected a vrdjax.Video, not {type(video).__name__}")
    require_fields(video, "id", "width", "height", "frame_count", "tracklets", "fps")
    for each in video.tracklets:
        require_fields(each, "category", "begin", "score", "id", "probabilities")
    return video


def _checked_tracklet(tracklet: Tracklet) -> Tracklet:
    with located(f"tracklet {tracklet.id} ({tracklet.category})"):
        try:
            boxes, appearance = np.asarray(tracklet.boxes), tracklet.appearance
            boxes = boxes if boxes.dtype in (np.float32, np.float64) else boxes.astype(float)
            if appearance is not None:
                appearance = checks.as_features(appearance)
        except (TypeError, ValueError):
            raise InputError("its boxes and appearance must be arrays of numbers") from None
        if boxes.ndim != 2 or boxes.shape[1] != 4 or not len(boxes) or tracklet.begin < 0:
            raise InputError("it needs boxes of shape [frames, 4], from frame 0 or later")
        checks.probability(tracklet.score, "its score")
        checks.require_finite(boxes, range(*tracklet.span))
        checks.require_pixels(boxes)
        checks.require_upright(Track("", np.arange(*tracklet.span), boxes))
        if appearance is not None and appearance.ndim == 1:
            appearance = appearance[None]
    if boxes is tracklet.boxes and appearance is tracklet.appearance:
        return tracklet
    return dataclasses.replace(tracklet, boxes=boxes, appearance=appearance)
