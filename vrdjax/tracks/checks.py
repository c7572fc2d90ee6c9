"""What every reader requires of boxes and frames."""

import itertools
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Boxes, Floats, is_inverted
from vrdjax.structures import Track

Box: TypeAlias = tuple[float, float, float, float]
Frame = Annotated[int, msgspec.Meta(ge=0, le=limits.FRAMES)]
Identifier = Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=1000)]
Score = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]


def as_boxes(rows: Sequence[Box], frames: Sequence[int]) -> Boxes:
    boxes = np.fromiter(itertools.chain.from_iterable(rows), float, 4 * len(rows)).reshape(-1, 4)
    require_finite(boxes, frames)
    return boxes


def require_finite(boxes: Boxes, frames: Sequence[int]) -> None:
    if not np.abs(boxes).max(initial=0) <= limits.PIXELS:
        row = int(np.argmin((np.abs(boxes) <= limits.PIXELS).all(axis=1)))
        raise InputError(f"the box at frame {frames[row]} is not a place: {boxes[row].tolist()}")


def require_upright(track: Track) -> None:
    inverted = is_inverted(track.boxes)
    if inverted.any():
        row = int(np.argmax(inverted))
        raise InputError(
            f"the box at frame {track.frames[row]} is inverted: {track.boxes[row].tolist()}; "
            "a box is x1, y1, x2, y2 with x1 <= x2 and y1 <= y2"
        )


def require_pixels(boxes: Boxes) -> None:
    """Refuse a trajectory that is evidently in fractions of the frame."""
    if boxes.size and np.abs(boxes).max() <= 1.5 and (boxes != boxes.round()).any():
        raise InputError("its boxes lie between 0 and 1; multiply them by the video's size")


def require_rising(track: Track) -> None:
    repeated = np.diff(track.frames) == 0
    if repeated.any():
        raise InputError(f"it has two boxes at frame {track.frames[np.argmax(repeated)]}")


def as_features(rows: ArrayLike) -> Floats:
    """Appearance features, in the half precision that records keep."""
    with np.errstate(over="ignore"):
        features = np.asarray(rows, np.float16)
    if not np.isfinite(features).all():
        raise InputError("an appearance feature is NaN, or beyond half precision's 65,504")
    return features
