"""What every reader requires of boxes and frames."""

import itertools
import re
from collections.abc import Sequence
from typing import Annotated, TypeAlias

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Boxes, Floats, is_inverted
from vrdjax.structures import Track, TrackId

Box: TypeAlias = tuple[float, float, float, float]
Frame = Annotated[int, msgspec.Meta(ge=0, le=limits.FRAMES)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=limits.NAME)]
Identifier = int | float | Name  # which `track_id` reads
Score = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]

# So many boxes far outside the frame mean a wrong size; fewer are objects that leave it.
STRAY_SHARE = 0.1
FAR = 1.75  # times the frame's side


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
    if (features.view(np.uint16) & 0x7FFF).max(initial=0) >= 0x7C00:  # isfinite is 20 times slower
        raise InputError("an appearance feature is NaN, or beyond half precision's 65,504")
    return features


def track_id(value: object) -> TrackId | None:
    """`7`, `7.0` and `"7"` are one id, and a word is itself. `None` is for a box with no track."""
    text = str(value).strip()
    if text.lower() in ("", "nan", "none", "null", "na", "n/a", "<na>"):
        return None
    if len(text) > limits.NAME:
        raise InputError(f"an id has {len(text):,} characters; the limit is {limits.NAME:,}")
    if whole := re.fullmatch(r"(0|-?[1-9]\d*)([.,]0*)?", text):
        number = int(whole[1])
    elif re.fullmatch(r"-?\d\.\d+e\+\d\d", text) and float(text).is_integer():  # NumPy's savetxt
        number = int(float(text))
    else:
        return text
    return None if number == -1 else number if abs(number) < 2**63 else text


def require_within(tracks: Sequence[Boxes], size: tuple[int, int]) -> None:
    """Refuse boxes that evidently come from a larger picture. Crossing its edge is fine."""
    sides = np.array(size)
    strays = [((b[:, :2] >= sides) | (b[:, 2:] > FAR * sides)).any(axis=1) for b in tracks]
    is_never_seen = any(len(each) > 1 and each.all() for each in strays)
    if is_never_seen or sum(map(np.sum, strays)) > STRAY_SHARE * sum(map(len, strays)):
        x, y = np.max([each[:, 2:].max(axis=0) for each in tracks], axis=0)
        raise InputError(
            f"its boxes reach x = {x:.0f} and y = {y:.0f}, far outside the size "
            f"{size[0]}x{size[1]}; give the size of the pictures that they were found in"
        )


def require_no_longer(end: int, frame_count: int) -> None:
    if end > frame_count + limits.SPARE_FRAMES:
        raise InputError(
            f"its boxes last until frame {end}, and the video has {frame_count} frames; "
            "they must come from the same video, at the same frame rate"
        )


def own_id(value: Identifier) -> TrackId:
    """As `track_id`, where every box has a track."""
    number = value if isinstance(value, int) else -1 if value == "-1" else track_id(value)
    return str(value) if number is None else number


def probability(value: float, name: str) -> float:
    if not 0 <= value <= 1:
        raise InputError(f"{name} is {value:g}; it must lie between 0 and 1")
    return value
