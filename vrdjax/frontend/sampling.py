"""Which frames to detect objects in: more where the picture changes, and both sides of each cut."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from vrdjax.frontend.motion import Motion, shift_between
from vrdjax.geometry import Floats, Pixels
from vrdjax.io.video import Stored, VideoFrames

GREY_SIDE = 384  # pixels along the longer side of the pictures that motion is found in
MOTION_RATE = 15.0  # of those a second, about
CHANGED = 16  # grey levels, by which a pixel has changed
BUSY_SHARE = 0.02  # of the pixels, which having changed earns the full rate
IDLE_RATE = 0.2  # of the full rate, for a picture that does not change
THUMBNAIL_SIDE = 48
# A cut is a difference of so many grey levels, and so many times those just before it, between
# pictures that correlate less than this.
CUT_LEVELS, CUT_RATIO, SAME_SHOT = 12.0, 2.0, 0.75


class Keyframe(NamedTuple):
    number: int
    image: Image.Image
    motion: Motion | None  # from the keyframe before, if frames lie between
    is_cut: bool  # a new shot begins here


def keyframes(video: VideoFrames, rate: float, every: int | None = None) -> Iterator[Keyframe]:
    """At up to `rate` a second; or else every so many. The first and the last are among them."""
    scale, cuts = min(GREY_SIDE / max(video.size), 1), CutFinder()
    stride = max(round(video.fps / MOTION_RATE), 1)
    since: dict[int, Pixels] = {}  # the latest keyframe's picture, and some after it
    last = None  # the frame before, unless it was a keyframe

    def taken(number: int, frame: Stored, picture: Pixels, is_cut: bool = False) -> Keyframe:
        nonlocal since
        passed, since = since | {number: picture}, {number: picture}
        has_gap = number - min(passed) > 1
        motion = Motion(list(passed), list(passed.values()), scale) if has_gap else None
        return Keyframe(number, video.shown(frame), motion, is_cut)

    for number, frame in enumerate(video.stored()):
        picture = video.grey(frame, scale)
        if since and picture.shape != next(iter(since.values())).shape:
            video.shown(frame)  # which refuses a change of size
        is_cut, latest = cuts.is_cut(picture), min(since, default=0)
        if is_cut and last:
            yield taken(*last)
        if is_cut or not since:
            is_due = True
        elif every:
            is_due = number % every == 0
        else:
            earned = (number - latest + 0.5) / video.fps * rate
            is_due = earned >= 1 and earned * _activity(since[latest], picture) >= 1
        last = None if is_due else (number, frame, picture)
        if is_due:
            yield taken(number, frame, picture, is_cut)
        elif (number - latest) % stride == 0:
            since[number] = picture
    if last:
        yield taken(*last)


class CutFinder:
    def __init__(self) -> None:
        self._before: Floats | None = None
        self._differences: deque[float] = deque(maxlen=3)

    def is_cut(self, picture: Pixels) -> bool:
        step = max(max(picture.shape) // THUMBNAIL_SIDE, 1)
        after = np.asarray(Image.fromarray(picture).reduce(step), np.float32)
        before, self._before = self._before, after
        if before is None:
            return False
        difference = float(np.abs(after - before).mean())
        usual = max(self._differences, default=0)
        is_sudden = difference > max(CUT_LEVELS, CUT_RATIO * usual)
        is_cut = is_sudden and _likeness(before, after) < SAME_SHOT
        if not is_cut:
            self._differences.append(difference)
        return is_cut


def _likeness(before: Floats, after: Floats) -> float:
    """Their correlation, after the camera's shift: a jolt or a flash is no cut."""
    x, y = shift_between(before, after).astype(int)
    if max(abs(x) / before.shape[1], abs(y) / before.shape[0]) > 0.25:
        x = y = 0
    rows, columns = before.shape
    first = before[max(-y, 0) : rows - max(y, 0), max(-x, 0) : columns - max(x, 0)]
    second = after[max(y, 0) : rows - max(-y, 0), max(x, 0) : columns - max(-x, 0)]
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).mean() / (first.std() * second.std() + 1))


def _activity(before: Pixels, after: Pixels) -> float:
    share = (np.abs(after.astype(np.int16) - before) > CHANGED).mean()
    return float(np.clip(share / BUSY_SHARE, IDLE_RATE, 1))
