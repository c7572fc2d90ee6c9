"""Predictions as a page to look at."""

import pathlib
from collections.abc import Iterator

from vrdjax.api.evaluate import evaluate
from vrdjax.errors import InputError, located, refuse_options
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike, require_not_input, require_suffix
from vrdjax.io.json_files import Json
from vrdjax.io.media import find_videos, media_files
from vrdjax.io.video import VideoFrames
from vrdjax.progress import progress
from vrdjax.tasks.relation.data.annotations import Annotations, Paths, listed
from vrdjax.tasks.relation.data.predictions import PredictionFile
from vrdjax.tasks.relation.scene import scene
from vrdjax.tracks import checks
from vrdjax.viz.page import write_page


@checked_arguments
def report(
    predictions: PathLike,
    out: PathLike,
    annotations: Paths | None = None,
    split: str | None = None,
    video: PathLike | None = None,
    fps: float | None = None,
) -> int:
    """Write a page that needs no other file; return the number of videos in it."""
    require_suffix(out, ".html", ".htm")
    require_not_input(out, predictions, *listed(annotations or ()), *media_files(video))
    if annotations is None:
        refuse_options({"split": split}, "without --annotations")
    file = PredictionFile(predictions)
    source, names, scores, ids = None, {}, None, list(file.videos)
    if annotations is not None:
        if split is None:
            raise InputError("--annotations needs --split")
        scores = evaluate(annotations, split, predictions, only_predicted=True, diagnose=True)
        source = Annotations(annotations)
        names = source.files_by_id(split)
        ids = [video_id for video_id in names if video_id in file.videos]
    footage = {} if video is None else _footage(video, ids)
    ids.sort(key=lambda video_id: video_id not in footage)

    def scenes() -> Iterator[Json]:
        for video_id in progress(ids, "video", len(ids)):
            truth = source.video(names[video_id]) if source else None
            frames = VideoFrames(footage[video_id], fps) if video_id in footage else None
            relations = file.relations(video_id)
            if frames and truth:
                frames = frames.as_annotated(truth)
            elif frames:
                with located(f"{predictions}, against {frames.path}"):
                    boxes = [t.boxes for r in relations for t in (r.subject, r.object)]
                    checks.require_within(boxes, frames.size)
                    checks.require_no_longer(
                        max((r.end for r in relations), default=0), frames.count()
                    )
            yield scene(video_id, relations, truth, frames, fps)

    write_page(out, pathlib.PurePath(predictions).name, scores, scenes())
    return len(ids)


def _footage(path: PathLike, ids: list[str]) -> dict[str, pathlib.Path]:
    found = find_videos(path)
    if len(found) == len(ids) == 1:
        return dict(zip(ids, found.values(), strict=True))
    if not found.keys() & set(ids):
        raise InputError(f"{path} is not named as any predicted video; name it by its video's id")
    return found
