"""What a tracker has seen of one object, and the tracklet that it amounts to."""

from collections import Counter

import numpy as np

from vrdjax.geometry import Boxes, Floats, Integers
from vrdjax.structures import Detections, Track, Tracklet

MOST_FEATURES = 128  # past this, every other one is forgotten


class History:
    def __init__(self) -> None:
        self.frames: list[int] = []
        self.boxes: list[list[float]] = []
        self.total_score = 0.0
        self.votes: Counter[str] = Counter()
        self.category = ""  # of the latest detection
        self._probabilities: Counter[str] = Counter()
        self._features: list[Floats] = []
        self._stride = 1
        self._carried: dict[int, list[float]] = {}  # boxes at frames with no detection
        self._tail: dict[int, list[float]] = {}  # likewise, if it is never detected again

    def add(self, detections: Detections, row: int, box: list[float]) -> None:
        if detections.appearance is not None and len(self.frames) % self._stride == 0:
            self._features.append(detections.appearance[row].astype(np.float16))
            if len(self._features) == MOST_FEATURES:
                self._features, self._stride = self._features[::2], 2 * self._stride
        if detections.probabilities is not None:
            self._probabilities.update(detections.probabilities[row])
        self._tail.clear()
        self.frames.append(detections.frame)
        self.boxes.append(box)
        self.total_score += float(detections.scores[row])
        self.category = detections.categories[row]
        self.votes[self.category] += 1

    def carry(self, frames: Integers, boxes: Boxes, is_tail: bool = False) -> None:
        (self._tail if is_tail else self._carried).update(
            zip(frames.tolist(), boxes.tolist(), strict=True)
        )

    def tracklet(self, number: int) -> Tracklet:
        """With the majority class, the mean score, and gaps filled."""
        count = len(self.frames)
        boxes = self._carried | self._tail | dict(zip(self.frames, self.boxes, strict=True))
        frames = sorted(boxes)
        return Track(
            self.votes.most_common(1)[0][0],
            np.array(frames),
            np.array([boxes[frame] for frame in frames], np.float32),
            self.total_score / count,
            number,
            np.array(self._features) if self._features else None,
            {name: min(total / count, 1) for name, total in self._probabilities.items()} or None,
        ).filled()
