"""A video's tracklets: found by detecting and tracking, or given, and described by the detector."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from vrdjax.errors import InputError
from vrdjax.frontend.appearance import Embed, with_appearance
from vrdjax.frontend.deepsort import TrackerSettings, track
from vrdjax.geometry import evenly_spaced, iou
from vrdjax.io.arguments import Options
from vrdjax.io.video import VideoFrames
from vrdjax.progress import progress
from vrdjax.structures import APPEARANCE_POINTS, Tracklet, Video


@dataclass(frozen=True)
class FrontEnd(Options):
    detector: str = "facebook/detr-resnet-50"  # a Hugging Face name, or a folder
    every: int = 2  # detect on every k-th frame, and interpolate between
    short_side: int = 480  # of the frames that the detector sees
    tracker: TrackerSettings = dataclasses.field(default_factory=TrackerSettings)

    def find_tracklets(self, video: VideoFrames, embed: Embed | None = None) -> Video:
        detector = load_detector(self.detector, self.short_side)
        total = video.expected_count and -(-(video.expected_count - 1) // self.every) + 1
        images: Iterator[tuple[int, Image.Image]] = video.frames(self.every)
        if embed:
            images, again = itertools.tee(images)
            found = with_appearance(detector(images), again, embed, self.tracker.min_score)
        else:
            found = detector(images)
        found = progress(found, f"{video.id}: detecting", total)
        tracklets = track(found, self.tracker.for_stride(self.every))
        return dataclasses.replace(video.header(), tracklets=tuple(tracklets))

    def describe(self, video: VideoFrames, tracklets: Sequence[Tracklet]) -> list[Tracklet]:
        """Give each tracklet the appearance of the detector's boxes that overlap it most."""
        wanted: dict[int, list[Tracklet]] = {}
        for each in tracklets:
            frames = each.begin + evenly_spaced(len(each.boxes), APPEARANCE_POINTS)
            for frame in set(np.maximum(frames - frames % self.every, each.begin).tolist()):
                wanted.setdefault(frame, []).append(each)
        features: dict[Tracklet, list[Any]] = {each: [] for each in tracklets}
        images = (pair for pair in video.frames() if pair[0] in wanted)
        for found in load_detector(self.detector, self.short_side)(images):
            for each in wanted[found.frame]:
                best = iou(found.boxes, each.boxes[found.frame - each.begin]).argmax()
                features[each].append(found.appearance[best].copy())
        if not all(features.values()):
            raise InputError(f"{video.path} has {video.count()} frames, fewer than are annotated")
        return [dataclasses.replace(t, appearance=np.array(rows)) for t, rows in features.items()]


@functools.lru_cache(1)
def load_detector(name: str, short_side: int) -> Any:
    from vrdjax.frontend.detector import Detector

    return Detector(name, short_side)
