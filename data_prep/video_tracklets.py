"""Tracklets for a whole data set from its videos, saved a video at a time so that work resumes."""

import pathlib

import msgspec

from vrdjax.errors import InputError
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.io.files import MANIFEST, PathLike, as_path, is_remote, require_unused
from vrdjax.io.json_files import read_json, write_json
from vrdjax.io.media import find_videos
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note, progress
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tracks.challenge import write_tracks


def precompute(
    source: Annotations, videos: PathLike, out: PathLike, front_end: FrontEnd, annotated: bool
) -> pathlib.Path:
    """Fill the folder `OUT.tracklets`; if `annotated`, with annotated tracks and their looks."""
    require_unused(out)
    if is_remote(out):
        raise InputError("with --videos, --out must be a local folder; copy it to the bucket after")
    files = find_videos(videos)
    names = {k: name for split in source.splits for k, name in source.files_by_id(split).items()}
    ids = sorted(names.keys() & files.keys())
    if not ids:
        raise InputError(f"{videos} has no video or frame folder named as a video of {source.path}")

    folder = pathlib.Path(f"{as_path(out)}.tracklets")
    settings = {"annotated": annotated, "videos": str(pathlib.Path(videos).expanduser().resolve())}
    settings |= msgspec.to_builtins(front_end)
    if not (folder / MANIFEST).exists():
        require_unused(folder)
        write_json(folder / MANIFEST, settings)
    elif (before := read_json(folder / MANIFEST, dict)) != settings:
        changed = ", ".join(key for key in settings if before.get(key) != settings[key])
        raise InputError(f"{folder} was begun with another {changed}; remove it to start again")

    todo = [video_id for video_id in ids if not (folder / f"{video_id}.json").exists()]
    note(f"{len(ids) - len(todo)} of {len(ids)} videos are already in {folder}")
    for video_id in progress(todo, "video", len(todo)):
        video = source.video(names[video_id])
        frames = VideoFrames(files[video_id]).as_annotated(video)
        if annotated:
            tracklets = front_end.describe(frames, video.objects)
        else:
            tracklets = list(front_end.find_tracklets(frames).tracklets)
        write_tracks(folder / f"{video_id}.json", {video_id: tracklets})
    return folder
