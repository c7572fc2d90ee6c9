"""One video's part of the report, as the compact data that the page draws."""

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import ImageOps

from vrdjax.geometry import Boxes
from vrdjax.io.video import VideoFrames
from vrdjax.io.video_writer import encode
from vrdjax.structures import DEFAULT_FPS, Relation, Tracklet, Video
from vrdjax.tasks.relation.metrics.precision import average_precision
from vrdjax.tasks.relation.metrics.relation import match, ranked

MOST_RELATIONS = 2000  # the best, of one video
FOOTAGE_SIZE = (720, 720)  # the most pixels
SAMPLE_EVERY = 3  # frames; the page interpolates boxes between


def scene(
    video_id: str,
    guesses: Sequence[Relation],
    truth: Video | None,
    frames: VideoFrames | None,
    fps: float | None,
) -> dict[str, Any]:
    """A relation is [subject track, predicate, object track, begin, end, score, outcome]."""
    guesses, outcomes, precision = ranked(guesses)[:MOST_RELATIONS], [], None
    if truth:
        matches = match(truth.relations, guesses)
        outcomes = ["hit" if each else "false" for each in matches]
        found = set(matches)
        missed = [each for each in truth.relations if each not in found]
        if truth.relations:
            hits = np.array([each is not None for each in matches], bool)
            precision = 100 * average_precision(hits, len(truth.relations))
        guesses, outcomes = guesses + missed, outcomes + ["missed"] * len(missed)

    tracks = _Tracks()
    pairs = {r: tracks.add(r) for r in sorted(guesses, key=lambda r: r.begin - r.end)}
    relations = [
        [pairs[r][0], r.predicate, pairs[r][1], r.begin, r.end, float(f"{r.score:.4g}"), outcome]
        for r, outcome in zip(guesses, outcomes or [""] * len(guesses), strict=True)
    ]
    footage = frames and _footage(frames)
    far = np.max([(16, 9), *(t.boxes[:, 2:].max(axis=0) for t in tracks.found)], axis=0)
    ends = [1, *(each.end for each in guesses), truth.frame_count if truth else 0]
    source = frames or truth
    return {
        "id": video_id,
        "AP": precision,
        "size": frames.size
        if frames
        else (truth.width, truth.height)
        if truth
        else (1.05 * far).tolist(),
        "frames": frames.count() if frames else max(ends),
        "fps": source.fps if source else fps or DEFAULT_FPS,
        "footage": footage,
        "tracks": [_sampled(each) for each in tracks.found],
        "relations": relations,
    }


class _Tracks:
    """A prediction file repeats boxes in every relation. This finds the tracks behind them."""

    def __init__(self) -> None:
        self.found: list[Tracklet] = []
        self._by_box: dict[tuple[str, int, bytes], int] = {}

    def add(self, relation: Relation) -> tuple[int, int]:
        """Longest first."""
        return (
            self._track(relation.subject.category, relation.begin, relation.subject_boxes),
            self._track(relation.object.category, relation.begin, relation.object_boxes),
        )

    def _track(self, category: str, begin: int, boxes: Boxes) -> int:
        ends = [(category, begin + k, boxes[k].tobytes()) for k in (0, len(boxes) - 1)]
        number = next((self._by_box[key] for key in ends if key in self._by_box), len(self.found))
        new = Tracklet(category, begin, boxes)
        if number < len(self.found):
            old = self.found[number]
            first, last = max(old.begin, begin), min(old.end, new.end)
            if not np.array_equal(old.boxes_in(first, last), new.boxes_in(first, last)):
                number = len(self.found)
            elif (first, last) == new.span:
                return number
            else:
                parts = [boxes[: first - begin], old.boxes, boxes[last - begin :]]
                self.found[number] = Tracklet(category, min(begin, old.begin), np.vstack(parts))
        if number == len(self.found):
            self.found.append(new)
        for frame, box in enumerate(boxes, begin):
            self._by_box.setdefault((category, frame, box.tobytes()), number)
        return number


def _sampled(tracklet: Tracklet) -> dict[str, Any]:
    count = -(-len(tracklet.boxes) // SAMPLE_EVERY) + 1
    rows = np.linspace(0, len(tracklet.boxes) - 1, count).round().astype(int)
    boxes = tracklet.boxes[rows].round().astype(int).ravel().tolist()
    return {"category": tracklet.category, "span": tracklet.span, "boxes": boxes}


def _footage(video: VideoFrames) -> str:
    """At a constant rate, so that a time in it gives a frame's number."""
    small = (
        (
            number / video.fps,
            ImageOps.contain(image, FOOTAGE_SIZE) if max(image.size) > max(FOOTAGE_SIZE) else image,
        )
        for number, image in video.frames()
    )
    file = io.BytesIO()
    encode(file, small, video.fps)
    return base64.b64encode(file.getvalue()).decode()
