"""Clips to classify, from a user's videos."""

import pathlib
from collections.abc import Iterator

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike
from vrdjax.io.media import video_id, videos_below
from vrdjax.io.video import VideoFrames
from vrdjax.records.frames import Frames, stored_frames
from vrdjax.records.loader import prefetch, worker_threads
from vrdjax.tasks.shared.classifier import Case
from vrdjax.tasks.shared.samples import Sample, gathered


def read_clips(videos: PathLike, short_side: int) -> Iterator[list[Case[Frames]]]:
    """As `prepare` would store them. A clip's id is its place below `videos`."""
    root = pathlib.Path(videos).expanduser().resolve()
    samples = (
        Sample((path.relative_to(root).parent / video_id(path)).as_posix(), "", path)
        for path in videos_below(root)
    )
    clips = gathered((str(videos), sample) for sample in samples).get(str(videos))
    if not clips:
        raise InputError(f"{videos} holds no video, and no folder of frames")

    def read(clip: Sample[pathlib.Path]) -> list[Case[Frames]]:
        return [Case(clip.id, None, "", stored_frames(VideoFrames(clip.source), short_side))]

    return prefetch(read, clips, worker_threads(), worker_threads())
