"""From video files to relations, with their tracks, an overlay and a report if they are wanted."""

import dataclasses
import pathlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from vrdjax.api.model import Model, Models, loaded, split_options
from vrdjax.api.predict import read_with, reported
from vrdjax.errors import InputError, refuse_options
from vrdjax.frontend.detector import load_detector
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.frontend.store import TrackStore
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike, is_remote, require_not_input, require_suffix, suffix_of
from vrdjax.io.json_files import Json
from vrdjax.io.media import each_video, media_files
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note, progress
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation import head
from vrdjax.tasks.relation.pipeline import SUFFIXES, RelationPipeline, is_challenge
from vrdjax.tracks.forms import TrackSource, require_writable, save_tracklets
from vrdjax.training.task import Written
from vrdjax.viz.overlay import write_overlay


class Found(NamedTuple):
    video: Video  # with the tracklets that the model saw
    relations: list[Relation]  # best first
    seconds: Callable[[int], float]  # when a frame begins


class Done(NamedTuple):
    written: Written
    damaged: dict[str, str]  # why each video that was passed over could not be read


@checked_arguments
def predict_video(
    video: PathLike,
    out: PathLike | None = None,
    model: Models = (),
    *,
    overlay: PathLike | None = None,
    report: PathLike | None = None,
    tracklets: PathLike | None = None,
    tracks_out: PathLike | None = None,
    fps: float | None = None,
    front_end: FrontEnd | None = None,
    **options: object,
) -> Found:
    """Detect, track and relate the objects in a video file or a folder of frames.

    Given `tracklets`, it uses those, and detects nothing. `overlay` is an .mp4 to draw, `report` an
    .html page, and `tracks_out` a file for the tracks. `options` are as for `predict`.

    It returns the `video` with its tracklets, the `relations`, best first, and `seconds(frame)`.
    """
    require_suffix(overlay, ".mp4")
    job = _Job(video, loaded(model), front_end, tracklets, fps, options)
    if len(job.files) > 1:
        raise InputError(f"{video} has {len(job.files)} videos; use predict_folder")
    job.require_outputs(out, tracks_out, overlay, report)
    videos = list(job.given() if tracklets else map(job.tracked, job.files))
    if tracks_out is not None:
        save_tracklets(tracks_out, videos)
    ((seen, found),) = job.related(videos, out, report)
    if out is not None:
        job.pipeline.save(out, [(seen, found)])
    if overlay is not None:
        write_overlay(overlay, job.frames(seen), seen.tracklets, found.events)
    return Found(seen, found.ranking if job.pipeline.challenge else found.events, seen.seconds)


@checked_arguments
def predict_folder(
    folder: PathLike,
    out: PathLike,
    model: Models = (),
    *,
    overlay: PathLike | None = None,
    report: PathLike | None = None,
    tracklets: PathLike | None = None,
    tracks_out: PathLike | None = None,
    fps: float | None = None,
    front_end: FrontEnd | None = None,
    **options: object,
) -> Done:
    """As `predict_video`, for every video below a folder. `overlay` is a folder.

    Tracks wait in `OUT.tracklets` until every video is done, so the same call resumes. In the
    result, `damaged` says why each video that was passed over could not be read.
    """
    job = _Job(folder, loaded(model), front_end, tracklets, fps, options)
    job.require_outputs(out, tracks_out, None, report)
    if suffix_of(tracks_out or "") == ".txt" or suffix_of(overlay or ""):
        raise InputError("for several videos, --tracks-out is .json or .csv; --overlay is a folder")
    drawings = {
        name: pathlib.Path(overlay, f"{name}.mp4") for name in job.files if overlay is not None
    }
    if overlay is not None and pathlib.Path(overlay).resolve().is_relative_to(job.root.resolve()):
        raise InputError(f"{overlay} is among the videos; draw the overlays in another folder")
    store, damaged = (None, {}) if tracklets else job.stored(out)

    def videos() -> Iterator[Video]:
        return (store.read(k) for k in job.files if k not in damaged) if store else job.given()

    def drawn() -> Iterator[tuple[Video, head.Found]]:
        for seen, found in job.related(videos(), out, report):
            if seen.id in drawings:
                write_overlay(drawings[seen.id], job.frames(seen), seen.tracklets, found.events)
            yield seen, found

    if tracks_out is not None:
        save_tracklets(tracks_out, videos())
    written = job.pipeline.save(out, drawn())
    if store and not damaged:
        shutil.rmtree(store.folder)
    return Done(written, damaged)


class _Job:
    def __init__(
        self,
        path: PathLike,
        model: Model,
        front_end: FrontEnd | None,
        tracklets: PathLike | None,
        fps: float | None,
        options: Json,
    ) -> None:
        choice, self.reading = split_options(options)
        self.model, self.front_end = model.require("relation"), front_end or FrontEnd()
        self.root, self.files = pathlib.Path(path).expanduser(), each_video(path)
        self.tracklets, self.fps = tracklets, fps
        if tracklets is None:
            refuse_options(self.reading, "without --tracklets")
        else:
            of_video = {name: self.reading.get(name) for name in ("size", "annotations")}
            refuse_options(of_video | self.front_end.changes(), "with both --video and --tracklets")
        pipeline = model.pipeline(**choice)
        assert isinstance(pipeline, RelationPipeline)
        self.pipeline, pipeline.must_know_a_class = pipeline, tracklets is not None

    def require_outputs(
        self,
        out: PathLike | None,
        tracks_out: PathLike | None,
        overlay: PathLike | None,
        report: PathLike | None,
    ) -> None:
        taken: list[PathLike | None] = [*media_files(self.root), *self.model.paths]
        taken += read_with(self.tracklets, self.reading) if self.tracklets else []
        require_suffix(out, *SUFFIXES)
        require_suffix(report, ".html", ".htm")
        for written in (out, overlay, report):
            require_not_input(written, self.front_end.detector, *taken)
            taken.append(written)
        require_writable(tracks_out, [self.front_end.detector, *taken])

    def tracked(self, video_id: str) -> Video:
        video = self.front_end.find_tracklets(VideoFrames(self.files[video_id], self.fps))
        return dataclasses.replace(video, id=video_id)

    def stored(self, out: PathLike) -> tuple[TrackStore, dict[str, str]]:
        if is_remote(out):
            raise InputError("for a folder of videos, --out must be a local file")
        load_detector(self.front_end.detector, self.front_end.short_side)  # its fault is no video's
        settings = {"videos": str(self.root.resolve()), "fps": self.fps}
        store, damaged = TrackStore(out, settings | msgspec.to_builtins(self.front_end)), {}
        todo = [name for name, file in self.files.items() if not store.has(name, file)]
        if done := len(self.files) - len(todo):
            note(f"resuming: {done} of {len(self.files)} videos are already in {store.folder}")
        for video_id in progress(todo, "video", len(self.files), done):
            try:
                video = self.tracked(video_id)
            except (InputError, OSError) as error:
                damaged[video_id] = str(error)
                note(f"passing over {error}")
            else:
                store.add(video)
        return store, damaged

    def given(self) -> Iterator[Video]:
        """The user's own tracks, with the size and the rate of their videos."""

        def headers(source: TrackSource) -> Iterator[tuple[str, Video]]:
            if len(self.files) == len(source) == 1:
                self.files = dict(zip(source, self.files.values(), strict=True))
            ids = [each for each in self.files if each in source]
            if not ids:
                raise InputError(
                    f"{source.path} names no video of {self.root}; check the video ids"
                )
            if len(ids) < max(len(source), len(self.files)):
                note(f"using the {len(ids)} videos that are in both {source.path} and {self.root}")
            for each in ids:
                stated = source.header(each)
                frames = VideoFrames(self.files[each], self.fps, stored_pixels=not stated)
                video = (frames.as_annotated(stated) if stated else frames).header()
                yield each, dataclasses.replace(video, id=each)

        assert self.tracklets
        return self.model.read_tracks(self.tracklets, self.reading, headers)

    def frames(self, video: Video) -> VideoFrames:
        return VideoFrames(self.files[video.id], self.fps).as_annotated(video)

    def related(
        self, videos: Iterable[Video], out: PathLike | None, report: PathLike | None
    ) -> Iterator[tuple[Video, head.Found]]:
        results = self.pipeline.find(videos, self.pipeline.challenge or is_challenge(out))
        return reported(results, report, self.root.name, self.frames) if report else results
