"""Tracklets for a whole data set from its videos, saved a video at a time so that work resumes."""

import dataclasses
import itertools
import pathlib

import msgspec

from vrdjax.errors import InputError
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.frontend.store import TrackStore
from vrdjax.io.files import PathLike, is_remote, require_unused
from vrdjax.io.media import find_videos
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note, progress
from vrdjax.tasks.relation.data.annotations import Annotations


def precompute(
    source: Annotations,
    videos: PathLike,
    out: PathLike,
    front_end: FrontEnd,
    annotated: bool,
    num_processes: int = 1,
    process_id: int = 0,
) -> pathlib.Path:
    """Fill the folder `OUT.tracklets`; if `annotated`, with annotated tracks and their looks.

    Each process does its share. Process 0 then does whatever is left, and so waits for none.
    """
    if not 0 <= process_id < num_processes:
        raise InputError("give --num-processes N, and a --process-id from 0 to N - 1")
    if not process_id:
        require_unused(out)
    if is_remote(out):
        raise InputError("with --videos, --out must be a local folder; copy it to the bucket after")
    files = find_videos(videos)
    names = {k: name for split in source.splits for k, name in source.files_by_id(split).items()}
    ids = sorted(names.keys() & files.keys())
    if not ids:
        raise InputError(f"{videos} has no video or frame folder named as a video of {source.path}")

    settings = {"annotated": annotated, "videos": str(pathlib.Path(videos).expanduser().resolve())}
    store = TrackStore(out, settings | msgspec.to_builtins(front_end))
    todo = [each for each in ids[process_id::num_processes] if not store.has(each, files[each])]
    done = sum(store.has(each, files[each]) for each in ids)
    note(f"{done} of {len(ids)} videos are already in {store.folder}")
    for video_id in itertools.chain(
        progress(todo, "video", len(todo)), () if process_id else ids[::-1]
    ):
        if not store.has(video_id, files[video_id]):
            video = source.video(names[video_id])
            frames = VideoFrames(files[video_id]).as_annotated(video)
            if annotated:
                tracklets = tuple(front_end.describe(frames, video.objects))
            else:
                tracklets = front_end.find_tracklets(frames).tracklets
            store.add(dataclasses.replace(video, tracklets=tracklets))
    return store.folder
