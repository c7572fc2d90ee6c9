"""Sizes past which input is refused. Each is well above what VidOR needs."""

from vrdjax.errors import InputError

TRACKLETS = 1_024  # in one video, as the model sees it; VidOR needs 180
FRAMES = 10_000_000  # in one video, which is 92 hours at 30 frames a second
BOXES = 100_000_000  # in one video, gaps filled; VidOR needs under a million
FREQUENCIES = 100_000_000  # classes x classes x predicates; VidOR needs 320,000
JOINTS = 1_024  # in a skeleton; NTU RGB+D has 25
PIXELS = 1_000_000  # the magnitude of a coordinate
VIDEO_BYTES = 1 << 30  # one video's annotation file, record or entry in a JSON file
TABLE_BYTES = 8 << 30  # a CSV, or MOTChallenge text
NPY_BYTES = 8 << 30  # one video's .npy file, which has a feature for every box
PICKLE_BYTES = 16 << 30  # a whole skeleton data set
NAME = 1_000  # characters in a class, a predicate or an id

SPARE_FRAMES = 3  # by which decoders may disagree about a video's length


def require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} is over the limit of {limit:,}; split the video")
