"""Predictions as a page to look at."""

import dataclasses
import os
import pathlib
from collections.abc import Collection, Iterator

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.io.arguments import call_with, checked_arguments
from vrdjax.io.files import PathLike, as_path, require_not_input, require_suffix, suffix_of
from vrdjax.io.json_files import Json
from vrdjax.io.media import each_video, find_videos, media_files
from vrdjax.io.video import VideoFrames
from vrdjax.progress import progress
from vrdjax.structures import Video, Vocabulary
from vrdjax.tasks.relation.data import table
from vrdjax.tasks.relation.data.annotations import Annotations, Paths, listed
from vrdjax.tasks.relation.data.predictions import PredictionFile
from vrdjax.tasks.relation.data.table_reading import Row, rows_by_video, scored_relations
from vrdjax.tasks.relation.inputs import read_videos
from vrdjax.tasks.relation.judge import Judge, Predicted
from vrdjax.tasks.relation.scene import scene
from vrdjax.tracks import checks
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.options import TrackOptions
from vrdjax.viz.page import new_page


@checked_arguments
def report(
    predictions: PathLike,
    out: PathLike,
    annotations: Paths | None = None,
    split: str | None = None,
    video: PathLike | None = None,
    fps: float | None = None,
    *,
    tracklets: PathLike | None = None,
    **options: object,
) -> int:
    """Write a page that needs no other file; return the number of videos in it.

    `predictions` is the challenge's JSON; or the relation table, with its `tracklets` and the
    `options` of `Model.read_videos`.
    """
    require_suffix(out, ".html", ".htm")
    tracks = TrackOptions().files(as_path(tracklets)) if tracklets else []
    require_not_input(out, predictions, *tracks, *listed(annotations or ()), *media_files(video))
    if annotations is None:
        refuse_options({"split": split}, "without --annotations")
    elif split is None:
        raise InputError("--annotations needs --split")
    judge = Judge(Annotations(annotations), split) if annotations and split else None
    footage = _Footage(video, fps)
    if suffix_of(predictions) not in table.SUFFIXES:
        refuse_options({"tracklets": tracklets, **options}, "with JSON, which has its own boxes")
        found = _from_json(predictions, judge, footage)
    elif tracklets is None:
        raise InputError(f"{predictions} has no boxes; give its tracks too, with --tracklets")
    else:
        found = _from_table(predictions, tracklets, judge, footage, options | {"fps": fps})

    with new_page(out, pathlib.PurePath(predictions).name) as page:
        for each in progress(found, "video"):
            truth = judge.add(each) if judge else None
            frames = footage.frames(each, truth or each.tracked, predictions)
            page.add(scene(each.id, each.relations, each.tracked, truth, frames, fps))
        page.scores = judge.scores() if judge else None
    return len(page.videos)


class _Footage:
    def __init__(self, path: PathLike | None, fps: float | None) -> None:
        self.path, self.fps = path, fps
        self.files = {} if path is None else find_videos(path) | each_video(path)

    def assign(self, ids: Collection[str]) -> None:
        """One file is the one video's, whatever its name."""
        if len(set(map(os.path.realpath, self.files.values()))) == len(ids) == 1:
            self.files = dict(zip(ids, self.files.values(), strict=False))
        elif self.path is not None and not self.files.keys() & set(ids):
            raise InputError(
                f"{self.path} is not named as any predicted video; name it by its video's id"
            )

    def frames(self, each: Predicted, video: Video | None, file: PathLike) -> VideoFrames | None:
        if each.id not in self.files:
            return None
        frames = VideoFrames(self.files[each.id], self.fps)
        if video:
            return frames.as_annotated(video)
        with located(f"{file}, against {frames.path}"):
            boxes = [t.boxes for r in each.relations for t in (r.subject, r.object)]
            checks.require_within(boxes, frames.size)
            checks.require_no_longer(
                max((r.end for r in each.relations), default=0), frames.count()
            )
        return frames


def _from_json(path: PathLike, judge: Judge | None, footage: _Footage) -> Iterator[Predicted]:
    labels = judge.source.labels.classes | judge.source.labels.predicates if judge else ()
    file = PredictionFile(path, labels)
    footage.assign(ids := judge.among(file.videos, path) if judge else list(file.videos))
    for video_id in sorted(ids, key=lambda each: each not in footage.files):
        yield Predicted(video_id, file.relations(video_id), None)


def _from_table(
    path: PathLike, tracklets: PathLike, judge: Judge | None, footage: _Footage, options: Json
) -> Iterator[Predicted]:
    rows: dict[str, list[Row]] = {}

    def headers(source: TrackSource) -> Iterator[tuple[str, Video | None]]:
        with located(path):
            rows.update(rows_by_video(path, source, table.Row.__annotations__))
        footage.assign(ids := judge.among(source, tracklets) if judge else list(source))
        for each in ids:
            if judge:
                yield each, judge.source.header(judge.files[each])
            elif each in footage.files and not source.header(each):
                frames = VideoFrames(footage.files[each], footage.fps, stored_pixels=True)
                yield each, dataclasses.replace(frames.header(), id=each)
            else:
                yield each, None

    known = Vocabulary(tuple(judge.source.labels.classes) if judge else (), ())
    for video in call_with(read_videos, "with tracklets", options, tracklets, known, headers):
        named = (
            dataclasses.replace(each, category=known.class_named(each.category) or each.category)
            for each in video.tracklets
        )
        video = dataclasses.replace(video, tracklets=tuple(named))
        yield Predicted(video.id, scored_relations(path, rows.get(video.id, []), video), video)
