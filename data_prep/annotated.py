"""What the annotated relation data sets share: from their files, and tracklets, to videos."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

from vrdjax.errors import InputError, located
from vrdjax.geometry import Span
from vrdjax.io.files import PathLike
from vrdjax.progress import note, progress
from vrdjax.structures import Video, Vocabulary
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.forms import TrackFile, Unstated
from vrdjax.tracks.selection import TrackFilter, require_appearance


class DataSet(NamedTuple):
    name: str
    track_filter: TrackFilter
    labelled: Callable[[Video], list[Span]]  # the stretches in which every relation is annotated


def prepare_annotated(
    data_set: DataSet,
    out: PathLike,
    annotations: PathLike,
    *,
    tracklets: PathLike | None = None,
    category: str | None = None,
    npy_classes: str | None = None,
    videos: PathLike | None = None,
    annotated_tracks: bool = False,
    front_end: Any = None,
    glove: PathLike | None = None,
) -> dict[str, int]:
    """Tracklets are the annotated tracks; or those in `tracklets`; or those found in `videos`."""
    if (videos is not None and tracklets is not None) or (annotated_tracks and videos is None):
        raise InputError("give --tracklets or --videos; --annotated-tracks goes with --videos")
    if videos is not None:
        from vrdjax.data_prep.video_tracklets import FrontEnd, precompute

        tracklets = precompute(annotations, videos, out, front_end or FrontEnd(), annotated_tracks)
    source = Annotations(annotations)
    splits, appearance_dim, tracks = source.splits, 0, None
    if tracklets is not None:
        tracks = TrackFile(tracklets, Unstated(category, npy_classes, data_set.name))
        splits, classes = _covered(source, tracks)
        vocabulary, appearance_dim = Vocabulary(classes, ()), _appearance_dim(tracks)
    track_filter = TrackFilter() if annotated_tracks else data_set.track_filter

    def load(name: str) -> Video:
        video = source.video(name)
        if not video.objects:
            raise InputError(f"{source.path / name}: the video has no annotated box; remove it")
        if tracks is not None:
            found = [
                dataclasses.replace(t, category=vocabulary.class_named(t.category) or t.category)
                for t in tracks[video.id]
            ]
            with located(f"{tracks.path}: video {video.id}"):
                video = dataclasses.replace(video, tracklets=track_filter(found))
                require_appearance(video.tracklets, appearance_dim)
        spans = data_set.labelled(video)
        stretches = tuple(assign(video.objects, video.tracklets, span) for span in spans)
        return dataclasses.replace(video, stretches=stretches)

    return write_records(out, splits, load, appearance_dim, data_set.track_filter, glove)


def _covered(
    source: Annotations, tracks: TrackFile
) -> tuple[dict[str, list[str]], tuple[str, ...]]:
    """The annotation files of the videos that the detector ran on, and all annotated classes."""
    splits, classes = {}, set()
    for split, names in source.splits.items():
        covered = []
        for name in progress(names, split, len(names)):
            summary = source.summary(name)
            classes |= summary.classes
            covered += [name] * (summary.video.id in tracks)
        if len(covered) < len(names):
            note(f"{split}: left out {len(names) - len(covered)} videos that {tracks.path} lacks")
        if covered:
            splits[split] = covered
    if not splits:
        raise InputError(f"{tracks.path} names no video of {source.path}; check the video ids")
    return splits, tuple(sorted(classes))


def _appearance_dim(tracks: TrackFile) -> int:
    first = next((track for each in tracks.values() for track in each), None)
    return 0 if first is None or first.appearance is None else first.appearance.shape[-1]
