"""A video's tracklets: found by detecting and tracking, or given, and described by the detector."""

import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vrdjax.errors import InputError, refuse_options
from vrdjax.frontend.appearance import Embed, with_appearance
from vrdjax.frontend.deepsort import DeepSort, TrackerSettings
from vrdjax.frontend.detector import load_detector
from vrdjax.frontend.repair import repaired, without_duplicates
from vrdjax.frontend.sampling import Keyframe, keyframes
from vrdjax.geometry import Floats, evenly_spaced, iou
from vrdjax.io.arguments import Options
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note, progress
from vrdjax.records.loader import prefetch
from vrdjax.structures import APPEARANCE_POINTS, Detections, Tracklet, Video

USUAL_RATE = 3.0
DECODED_AHEAD = 4  # keyframes
SPARSE_DETECTIONS = 2  # in a track, at a rate of a few a second


@dataclass(frozen=True)
class FrontEnd(Options):
    """How objects are detected and tracked in a video."""

    detector: str = "facebook/detr-resnet-50"  # a Hugging Face name, or a folder
    every: int | None = None  # detect on every k-th frame, whatever happens in it
    short_side: int | None = None  # of the frames that the detector sees; usually 480
    tracker: TrackerSettings = dataclasses.field(default_factory=TrackerSettings)
    rate: float = USUAL_RATE  # detections a second, while the picture changes

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(
            0 < each < math.inf
            for each in (self.every, self.short_side, self.rate)
            if each is not None
        ):
            raise InputError("--every, --short-side and --rate must be above 0")
        if self.every and self.rate != USUAL_RATE:
            refuse_options({"rate": self.rate}, "with --every")

    def find_tracklets(self, video: VideoFrames, embed: Embed | None = None) -> Video:
        settings = self.tracker.for_stride(self.every or 1)
        if not self.every:
            usual = settings.min_detections or SPARSE_DETECTIONS
            age = self.tracker.max_age or math.ceil(video.fps)
            settings = dataclasses.replace(settings, min_detections=usual, max_age=age)
        tracker, cuts = DeepSort(settings, only_sure=True), []

        def frames() -> Iterator[None]:
            for keyframe, detections in self._detected(video, embed):
                if keyframe.is_cut:
                    tracker.finish()
                    cuts.append(keyframe.number)
                passed = keyframe.number - tracker.frame
                tracker.update(detections, keyframe.motion)
                yield from itertools.repeat(None, passed)

        for _ in progress(frames(), f"{video.id}: frame", video.expected_count):
            pass
        tracklets = repaired(tracker.finish(), video.fps, cuts)
        if not tracklets and (reasons := tracker.reasons()):
            note(f"{video.id}: {reasons}")
        inside = [
            dataclasses.replace(t, boxes=t.boxes.clip(0, np.tile(video.size, 2))) for t in tracklets
        ]
        return dataclasses.replace(video.header(), tracklets=tuple(inside))

    def describe(self, video: VideoFrames, tracklets: Sequence[Tracklet]) -> list[Tracklet]:
        """Give each tracklet the appearance of the detector's boxes that overlap it most."""
        every = self.every or max(round(video.fps / self.rate), 1)
        wanted: dict[int, list[Tracklet]] = {}
        for each in tracklets:
            frames = each.begin + evenly_spaced(len(each.boxes), APPEARANCE_POINTS)
            for frame in set(np.maximum(frames - frames % every, each.begin).tolist()):
                wanted.setdefault(frame, []).append(each)
        features: dict[Tracklet, list[Floats]] = {each: [] for each in tracklets}
        images = ((k, video.shown(frame)) for k, frame in enumerate(video.stored()) if k in wanted)
        for found in load_detector(self.detector, self.short_side)(images):
            assert found.appearance is not None
            for each in wanted[found.frame]:
                best = iou(found.boxes, each.boxes[found.frame - each.begin]).argmax()
                features[each].append(found.appearance[best].copy())
        if not all(features.values()):
            raise InputError(f"{video.path} has {video.count()} frames, fewer than are annotated")
        return [dataclasses.replace(t, appearance=np.array(rows)) for t, rows in features.items()]

    def _detected(
        self, video: VideoFrames, embed: Embed | None
    ) -> Iterator[tuple[Keyframe, Detections]]:
        """Another thread decodes meanwhile."""
        detector, source = (
            load_detector(self.detector, self.short_side),
            keyframes(video, self.rate, self.every),
        )
        ahead = prefetch(lambda _: next(source, None), itertools.count(), 1, DECODED_AHEAD)
        waiting: deque[Keyframe] = deque()

        def images() -> Iterator[tuple[int, Image.Image]]:
            for keyframe in iter(ahead.__next__, None):
                waiting.append(keyframe)
                yield keyframe.number, keyframe.image

        for found in detector(images()):
            keyframe = waiting.popleft()
            found = without_duplicates(
                found.where(np.flatnonzero(found.scores >= self.tracker.min_score))
            )
            if embed:
                (found,) = with_appearance([found], iter([(found.frame, keyframe.image)]), embed, 0)
            yield keyframe, found
