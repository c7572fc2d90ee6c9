"""Clips to classify, from a user's videos."""

import pathlib
from collections.abc import Iterator

from vrdjax.data.loader import prefetch, worker_threads
from vrdjax.data.media import video_id, videos_below
from vrdjax.errors import InputError
from vrdjax.files import PathLike
from vrdjax.frontend.video import VideoFrames
from vrdjax.tasks.classifier import Case


def read_clips(videos: PathLike, short_side: int) -> Iterator[Case]:
    """As `prepare` would store them. A clip's id is its place below `videos`."""
    root = pathlib.Path(videos).expanduser().resolve()
    paths = {
        (path.relative_to(root).parent / video_id(path)).as_posix(): path
        for path in videos_below(root)
    }
    if not paths:
        raise InputError(f"{videos} holds no video, and no folder of frames")

    def read(name: str) -> Case:
        return Case(name, None, "", VideoFrames(paths[name]).compressed(short_side))

    return prefetch(read, paths, worker_threads(), worker_threads())
