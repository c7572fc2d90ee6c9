"""One's own labels, as two spreadsheets: one of tracks, and one of relations."""

import dataclasses
import hashlib
import itertools
from collections import Counter, defaultdict

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.records.splits import SYNONYMS
from vrdjax.structures import DEFAULT_FPS, Track, Video, usual_spellings
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.table_reading import Row, row_relations, rows_by_video
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.checks import own_id
from vrdjax.tracks.class_names import ClassNames
from vrdjax.tracks.forms import TrackSource
from vrdjax.tracks.options import ScoreScale, TrackOptions
from vrdjax.tracks.selection import LONGEST_GAP, TrackFilter, filled

OPTIONAL = "video", "split", "subject", "object"
HELD_OUT = 0.2  # of the videos, for validation, if the labels name no split


def prepare(
    out: PathLike,
    tracklets: PathLike,
    relations: PathLike,
    size: tuple[int, int],
    fps: float = DEFAULT_FPS,
    category: str | None = None,
    class_names: ClassNames | None = None,
    scores: ScoreScale | None = None,
    max_gap: float | None = None,
) -> dict[str, int]:
    """A video that has any label is taken to have all of them. One with none is left out."""
    source = TrackSource(tracklets, TrackOptions(category, class_names, scores))
    with located(relations):
        rows = rows_by_video(relations, source, OPTIONAL)
        if not rows:
            raise InputError("it has no relations")
    if len(rows) < len(source):
        note(f"left out {len(source) - len(rows)} videos that {relations} does not name")
    tracks = {video_id: source.tracks(video_id, (size[0], size[1])) for video_id in rows}
    names = Counter(track.category for each in tracks.values() for track in each)
    usual = usual_spellings(names + Counter(r.cells["predicate"] for v in rows.values() for r in v))

    if max_gap is None:
        max_gap = 0 if _end_at_gaps(rows, tracks, LONGEST_GAP * fps) else LONGEST_GAP

    videos, trimmed = {}, 0
    for video_id, own in rows.items():
        named = (dataclasses.replace(t, category=usual[t.category]) for t in tracks[video_id])
        objects, found = filled(named, fps, max_gap), []
        frames = max((each.end for each in objects), default=1)
        for line, cells in own:
            with located(f"{relations}: line {line}"):
                parts, length = row_relations(cells, usual[cells["predicate"]], objects, frames)
            found += parts
            trimmed += sum(each.end - each.begin for each in parts) < length
        whole = assign(objects, objects, (0, frames))
        videos[video_id] = Video(
            video_id, *size, frames, objects, fps, objects, tuple(found), (whole,)
        )
    if trimmed:
        note(f"{trimmed} relations were cut to the frames in which both objects have boxes")
    with located(relations):
        splits = {k: [videos[each] for each in ids] for k, ids in _splits(rows).items()}
    return write_records(
        out,
        splits,
        lambda video: (video, 0),
        0,
        TrackFilter(max_gap=min(max_gap, limits.FRAMES)),
        source="tables",
    )


def _end_at_gaps(
    rows: dict[str, list[Row]], tracks: dict[str, list[Track]], longest: float
) -> bool:
    """Whether labels stop while an object is hidden, more often than they go on."""
    stopped = bridged = 0
    for video_id, own in rows.items():
        gaps = defaultdict(list)
        for track in tracks[video_id]:
            for before, after in itertools.pairwise(track.pieces(0)):
                if after.frames[0] - before.frames[-1] <= longest:
                    gaps[track.id].append((int(before.frames[-1]) + 1, int(after.frames[0])))
        for _, cells in own:
            begin, end = own_id(cells["begin_frame"]), own_id(cells["end_frame"])
            if isinstance(begin, int) and isinstance(end, int):
                for first, last in (
                    gaps[own_id(cells["subject_id"])] + gaps[own_id(cells["object_id"])]
                ):
                    stopped += end == first
                    bridged += begin < first and last < end
    if stopped > bridged:
        note(f"labels stop at {stopped} gaps in tracks and cross {bridged}, so no gap is filled")
    return stopped > bridged


def _splits(rows: dict[str, list[Row]]) -> dict[str, list[str]]:
    usual = {name: names[0] for names in SYNONYMS for name in names}
    splits: dict[str, list[str]] = defaultdict(list)
    is_given = any(row.cells.get("split") for each in rows.values() for row in each)
    for video_id, own in rows.items() if is_given else ():
        first = own[0].cells["split"].lower()
        for line, cells in own:
            if cells["split"].lower() not in usual:
                raise InputError(
                    f"line {line}: the split is {cells['split']!r}; write train, val or test"
                )
            if usual[cells["split"].lower()] != usual[first]:
                raise InputError(
                    f"line {line}: video {video_id} is in {first} at line {own[0].line}"
                )
        splits[usual[first]].append(video_id)
    ids = splits["train"] if is_given else list(rows)
    if len(ids) > 1 and len(splits) <= 1:
        ids.sort(key=lambda name: hashlib.sha256(name.encode()).digest())
        count = max(round(HELD_OUT * len(ids)), 1)
        splits["validation"], ids = sorted(ids[:count]), sorted(ids[count:])
        note(f"holding out {count} videos for validation: {', '.join(splits['validation'])}")
    return {name: each for name, each in (splits | {"train": ids}).items() if each}
