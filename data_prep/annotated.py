"""What the annotated relation data sets share: from their files, and tracklets, to videos."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from vrdjax.data_prep.video_tracklets import precompute

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.frontend.pipeline import FrontEnd
from vrdjax.geometry import Span
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.structures import Tracklet, Triplet, Video, Vocabulary
from vrdjax.tasks.relation.data.annotations import Annotations, File, Paths, read_video
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.label_lists import Subset, subset_rule
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks import checks
from vrdjax.tracks.class_names import ClassNames
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.options import NpyClasses, ScoreScale, TrackOptions
from vrdjax.tracks.selection import LONGEST_GAP, TrackFilter, filled, require_appearance


class DataSet(NamedTuple):
    name: NpyClasses
    track_filter: TrackFilter
    labelled: Callable[[Video], list[Span]]  # the stretches in which every relation is annotated

    def prepare(
        self,
        out: PathLike,
        annotations: Paths,
        *,
        tracklets: PathLike | None = None,
        category: str | None = None,
        class_names: ClassNames | None = None,
        scores: ScoreScale | None = None,
        npy_classes: NpyClasses | None = None,
        min_score: float | None = None,
        min_detections: int | None = None,
        max_tracklets: int | None = None,
        max_gap: float | None = None,
        videos: PathLike | None = None,
        annotated_tracks: bool = False,
        front_end: FrontEnd | None = None,
        num_processes: int | None = None,
        process_id: int | None = None,
        glove: PathLike | None = None,
        subset: Subset | None = None,
    ) -> dict[str, int]:
        """Tracklets are the annotated tracks; or those in `tracklets`; or those in `videos`."""
        of_files = {
            "category": category,
            "class_names": class_names,
            "scores": scores,
            "npy_classes": npy_classes,
            "max_gap": max_gap,
        }
        of_filter = {
            "min_score": min_score,
            "min_detections": min_detections,
            "max_tracklets": max_tracklets,
        }
        if videos is not None and tracklets is not None:
            raise InputError("give --tracklets or --videos, not both")
        if tracklets is None:
            refuse_options(of_files, "without --tracklets")
        if (num_processes is None) != (process_id is None):
            raise InputError("give both --num-processes and --process-id, or neither")
        if videos is None:
            given = {"num_processes": num_processes} | (front_end.changes() if front_end else {})
            refuse_options(given | {"annotated_tracks": annotated_tracks}, "without --videos")
        if annotated_tracks or (videos is None and tracklets is None):
            given = front_end.tracker.changes() if front_end else {}
            refuse_options(given | of_filter, "to annotated tracks")
        track_filter = TrackFilter(
            min_detections or self.track_filter.min_detections,
            self.track_filter.min_score
            if min_score is None
            else checks.probability(min_score, "--min-score"),
            max_tracklets or self.track_filter.best,
        )

        source = Annotations(annotations)
        if videos is not None:
            share = num_processes or 1, process_id or 0
            tracklets = precompute(
                source, videos, out, front_end or FrontEnd(), annotated_tracks, *share
            )
            if process_id:
                return {}
        splits, labels, tracks, appearance_dim = source.splits, source.labels, None, 0
        if tracklets is not None:
            options = TrackOptions(
                category, class_names, scores, npy_classes, labels.classes, self.name
            )
            tracks = TrackSource(tracklets, options)
            splits, appearance_dim = _covered(source, tracks), _appearance_dim(source, tracks)
        vocabulary, spellings = Vocabulary(tuple(sorted(labels.classes)), ()), labels.spellings
        is_kept = subset_rule(subset, labels.predicates) if subset else None
        keep = TrackFilter() if annotated_tracks else track_filter

        def load(file: File) -> tuple[Video, int]:
            video, left_out = read_video(file, spellings), 0
            size = video.width, video.height
            with located(file):
                if not video.objects:
                    raise InputError("the video has no annotated box; remove it")
                checks.require_within([each.boxes for each in video.objects], size)
            if tracks is not None:
                found = [
                    dataclasses.replace(
                        t, category=vocabulary.class_named(t.category) or t.category
                    )
                    for t in tracks.tracks(video.id, size)
                ]
                with located(tracks.place(video.id)):
                    kept = keep(found)
                    whole = filled(kept, video.fps, LONGEST_GAP if max_gap is None else max_gap)
                    checks.require_no_longer(
                        max((t.end for t in whole), default=0), video.frame_count
                    )
                    require_appearance(whole, appearance_dim)
                video, left_out = (
                    dataclasses.replace(video, tracklets=whole),
                    len(found) - len(kept),
                )
            if is_kept:
                video = _restricted(video, is_kept, subset == "base")
            spans = self.labelled(video)
            stretches = tuple(assign(video.objects, video.tracklets, span) for span in spans)
            return dataclasses.replace(video, stretches=stretches), left_out

        return write_records(out, splits, load, appearance_dim, track_filter, glove, self.name)


def _restricted(video: Video, is_kept: Callable[[Triplet], bool], by_class: bool) -> Video:
    """Before anything is made of the labels, so that nothing of the others is left."""

    def kept(tracklets: tuple[Tracklet, ...]) -> tuple[Tracklet, ...]:
        return tuple(t for t in tracklets if not by_class or is_kept((t.category, "", t.category)))

    objects = kept(video.objects)
    tracklets = objects if video.tracklets is video.objects else kept(video.tracklets)
    relations = tuple(each for each in video.relations if is_kept(each.triplet))
    return dataclasses.replace(video, tracklets=tracklets, objects=objects, relations=relations)


def _covered(source: Annotations, tracks: TrackSource) -> dict[str, list[File]]:
    """The annotation files of the videos that the detector ran on."""
    splits = {}
    for split, files in source.splits.items():
        covered = [file for file in files if source.header(file).id in tracks]
        if len(covered) < len(files):
            note(f"{split}: left out {len(files) - len(covered)} videos that {tracks.path} lacks")
        if covered:
            splits[split] = covered
    if not splits:
        raise InputError(
            f"{tracks.path} names no video of {source.path} (it has {next(iter(tracks), None)!r}); "
            "check the video ids"
        )
    return splits


def _appearance_dim(source: Annotations, tracks: TrackSource) -> int:
    for files in source.splits.values():
        for video in (each for each in map(source.header, files) if each.id in tracks):
            for track in tracks.tracks(video.id, (video.width, video.height)):
                return 0 if track.appearance is None else track.appearance.shape[-1]
    return 0
