"""One video's annotation, in the JSON of ImageNet-VidVRD and VidOR."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple, TypeVar

import msgspec
import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Span, overlap
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.json_files import decode
from vrdjax.structures import DEFAULT_FPS, Relation, Track, TrackId, Tracklet, Triplet, Video
from vrdjax.tracks import checks
from vrdjax.tracks.checks import Frame, Identifier, Name, own_id

Side = Annotated[int, msgspec.Meta(gt=0, le=limits.PIXELS)]
LONGEST_OCCLUSION = 2.0  # seconds without a box that a relation may last through


class _Corners(msgspec.Struct, gc=False):
    xmin: float
    ymin: float
    xmax: float
    ymax: float


class _Box(msgspec.Struct, gc=False):
    tid: Identifier
    bbox: _Corners


class _Object(msgspec.Struct, gc=False):
    tid: Identifier
    category: Name


class _Instance(msgspec.Struct, gc=False):
    subject_tid: Identifier
    object_tid: Identifier
    predicate: Name
    begin_fid: Frame
    end_fid: Frame


class _Header(msgspec.Struct, kw_only=True):
    video_id: Name | int
    width: Side
    height: Side
    frame_count: Annotated[int, msgspec.Meta(gt=0, le=limits.FRAMES)]
    fps: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = DEFAULT_FPS


class _Labels(_Header, kw_only=True):
    objects: list[_Object] = msgspec.field(name="subject/objects")
    relation_instances: list[_Instance]


class _File(_Labels, kw_only=True):
    trajectories: list[list[_Box]]


Labels = TypeVar("Labels", bound=_Labels)


class Summary(NamedTuple):
    video: Video  # its id, size and length alone
    classes: list[str]  # of each object
    triplets: list[Triplet]  # of each relation


def decode_video(text: bytes, spellings: Mapping[str, str] | None = None) -> Video:
    """Its tracklets are the annotated tracks, cut at each gap that no relation lasts through."""
    file = _respelt(decode(text, _File), spellings or {})
    spans: dict[object, list[Span]] = defaultdict(list)
    for each in file.relation_instances:
        for tid in (each.subject_tid, each.object_tid):
            spans[tid].append((each.begin_fid, each.end_fid))
    longest = LONGEST_OCCLUSION * file.fps
    pieces = {track.id: _pieces(track, spans[track.id], longest) for track in _tracks(file)}
    objects = tuple(piece for track in pieces.values() for piece in track)
    return _video(file, objects, tuple(_relations(file.relation_instances, pieces)))


def decode_tracks(text: bytes, spellings: Mapping[str, str]) -> list[Track]:
    """The annotated boxes alone, with their gaps."""
    return list(_tracks(_respelt(decode(text, _File), spellings)))


def decode_header(text: bytes) -> Video:
    """Its id, size and length alone."""
    return _video(decode(text, _Header))


def decode_summary(text: bytes) -> Summary:
    """All but the boxes, which take most of the time to read."""
    labels = _respelt(decode(text, _File if b"NaN" in text else _Labels), {})  # which says where
    category = _categories(labels)
    triplets = [
        (category[each.subject_tid], each.predicate, category[each.object_tid])
        for each in labels.relation_instances
    ]
    return Summary(_video(labels), list(category.values()), triplets)


def _respelt(labels: Labels, spellings: Mapping[str, str]) -> Labels:
    for each in labels.objects:
        each.tid, each.category = own_id(each.tid), spellings.get(each.category, each.category)
    for one in labels.relation_instances:
        one.subject_tid, one.object_tid = own_id(one.subject_tid), own_id(one.object_tid)
        one.predicate = spellings.get(one.predicate, one.predicate)
    return labels


def _pieces(track: Track, spans: Sequence[Span], longest: float) -> list[Tracklet]:
    cuts = []
    for row in (np.flatnonzero(np.diff(track.frames) > 1) + 1).tolist():
        gap = int(track.frames[row - 1]) + 1, int(track.frames[row])
        if gap[1] - gap[0] > longest or not any(overlap(gap, span) for span in spans):
            cuts.append(row)
    return [piece.filled() for piece in track.cut_at(cuts)]


def _video(
    header: _Header, objects: tuple[Tracklet, ...] = (), relations: tuple[Relation, ...] = ()
) -> Video:
    frame_count = max([header.frame_count, *(each.end for each in objects)])
    size = header.width, header.height, frame_count
    return Video(str(header.video_id), *size, objects, header.fps, objects, relations)


def _categories(labels: _Labels) -> dict[Identifier, str]:
    category = {each.tid: each.category for each in labels.objects}
    if len(category) < len(labels.objects):
        raise InputError("subject/objects lists one tid twice")
    for position, each in enumerate(labels.relation_instances):
        for tid in (each.subject_tid, each.object_tid):
            if tid not in category:
                raise InputError(
                    f"relation_instances[{position}] names tid {tid}, which subject/objects lacks"
                )
    return category


def _tracks(file: _File) -> Iterator[Track]:
    limits.require_at_most(len(file.trajectories), limits.FRAMES, "frames")
    category = _categories(file)
    frames: dict[TrackId, list[int]] = defaultdict(list)
    corners: dict[TrackId, list[checks.Box]] = defaultdict(list)
    for frame, boxes in enumerate(file.trajectories):
        for box in boxes:
            tid = own_id(box.tid)
            frames[tid].append(frame)
            corners[tid].append(msgspec.structs.astuple(box.bbox))
    for tid in sorted(frames, key=lambda tid: (isinstance(tid, str), tid)):
        with located(f"trajectories, tid {tid}"):
            if tid not in category:
                raise InputError(f"at frame {frames[tid][0]}, but not in subject/objects")
            track = Track(
                category[tid],
                np.array(frames[tid]),
                checks.as_boxes(corners[tid], frames[tid]),
                id=tid,
            )
            checks.require_rising(track)
            checks.require_upright(track)
            checks.require_pixels(track.boxes)
        yield track


def _relations(
    instances: list[_Instance], pieces: Mapping[TrackId, list[Tracklet]]
) -> Iterator[Relation]:
    def piece(tid: Identifier, begin: int, end: int) -> Tracklet:
        for each in pieces.get(own_id(tid), ()):
            if each.begin <= begin and end <= each.end:
                return each
        raise InputError(
            f"relation_instances[{position}]: tid {tid} lacks a box in some of frames "
            f"{begin} to {end}, at its start or end or for over {LONGEST_OCCLUSION:g} s; "
            "add the boxes or shorten the relation (end_fid is exclusive)"
        )

    for position, each in enumerate(instances):
        begin, end = each.begin_fid, each.end_fid
        if begin >= end:
            raise InputError(f"relation_instances[{position}]: end_fid must be after begin_fid")
        subject, target = piece(each.subject_tid, begin, end), piece(each.object_tid, begin, end)
        yield Relation(subject, each.predicate, target, begin, end)


def write_annotation(path: PathLike, video: Video) -> None:
    """The file that `decode_video` reads."""
    trajectories: list[list[_Box]] = [[] for _ in range(video.frame_count)]
    for each in video.objects:
        for frame, box in enumerate(each.boxes.tolist(), each.begin):
            trajectories[frame].append(_Box(each.id, _Corners(*box)))
    file = _File(
        video_id=video.id,
        width=video.width,
        height=video.height,
        frame_count=video.frame_count,
        fps=video.fps,
        objects=list({each.id: _Object(each.id, each.category) for each in video.objects}.values()),
        relation_instances=[
            _Instance(r.subject.id, r.object.id, r.predicate, r.begin, r.end)
            for r in video.relations
        ],
        trajectories=trajectories,
    )
    with new_file(path) as stream:
        stream.write(msgspec.json.encode(file))
