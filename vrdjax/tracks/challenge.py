"""Tracks in the JSON form of the challenge's object task."""

import itertools
from collections.abc import Iterable
from typing import Annotated

import msgspec
import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.json_files import decode
from vrdjax.structures import APPEARANCE_POINTS, Track, TrackId, Tracklet, Video
from vrdjax.tracks import checks
from vrdjax.tracks.checks import Box, Frame, Identifier, Name, Score, track_id

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Entry(msgspec.Struct, omit_defaults=True):
    category: Name | int
    trajectory: dict[str, Box]
    score: Score | msgspec.UnsetType = msgspec.UNSET
    tid: Identifier | None = None
    track_id: Identifier | None = None
    id: Identifier | None = None
    appearance: list[list[float]] | None = None
    class_probabilities: dict[str, Probability] | None = None


class _Header(msgspec.Struct, omit_defaults=True):
    """Ours alone, under "videos". The challenge's scorer ignores it."""

    width: Annotated[int, msgspec.Meta(gt=0, le=10**6)]
    height: Annotated[int, msgspec.Meta(gt=0, le=10**6)]
    frame_count: Frame
    fps: Annotated[float, msgspec.Meta(gt=0, le=10**6)]
    times: list[float] = []  # only if the rate varies


def decode_headers(text: bytes) -> dict[str, Video]:
    headers = decode(text, dict[str, _Header])
    return {name: Video(name, **msgspec.structs.asdict(each)) for name, each in headers.items()}


def decode_tracks(text: bytes) -> list[Track]:
    """One video's list of entries. Those without an id are numbered in order."""
    entries, tracks = decode(text, list[_Entry]), []
    ids = [
        next((k for k in map(track_id, (e.tid, e.track_id, e.id)) if k is not None), None)
        for e in entries
    ]
    taken = set(ids)
    unused = (number for number in itertools.count() if number not in taken)
    for position, (entry, given) in enumerate(zip(entries, ids, strict=True)):
        number = next(unused) if given is None else given
        if entry.trajectory:
            with located(f"entry {position}"):
                tracks.append(_track(entry, number))
    return tracks


def _track(entry: _Entry, number: TrackId) -> Track:
    try:
        numbers = [int(key) for key in entry.trajectory]
        frames = np.array(msgspec.convert(numbers, list[Frame]))
    except ValueError as error:
        raise InputError(f"the keys of `trajectory` must be frame numbers ({error})") from None
    order = np.argsort(frames)
    boxes = checks.as_boxes(list(entry.trajectory.values()), numbers)[order]
    checks.require_pixels(boxes)
    track = Track(
        str(entry.category).strip(),
        frames[order],
        boxes,
        1.0 if entry.score is msgspec.UNSET else entry.score,
        number,
        _appearance(entry.appearance) if entry.appearance else None,
        entry.class_probabilities,
    )
    checks.require_rising(track)
    return track


def _appearance(rows: list[list[float]]) -> Floats:
    if len({len(row) for row in rows}) > 1 or not rows[0]:
        raise InputError("the rows of `appearance` must have one width")
    return checks.as_features(rows)


def write_tracks(path: PathLike, videos: Iterable[Video]) -> None:
    """A video at a time. One whose size is not known has a width of 0."""
    headers = {}
    with new_file(path) as file:
        file.write(b'{"version":"VERSION 1.0","results":{')
        for count, video in enumerate(videos):
            entry = msgspec.json.encode({video.id: list(map(_encoded, video.tracklets))})
            file.write(b"," * (count > 0) + entry[1:-1])
            if video.width:
                headers[video.id] = _header(video)
        file.write(b'},"videos":%b}' % msgspec.json.encode(headers) if headers else b"}}")


def _header(video: Video) -> _Header:
    times = np.array(video.times)
    is_even = np.allclose(times, np.arange(len(times)) / video.fps, rtol=0, atol=1e-4)
    listed = [] if is_even else times.round(6).tolist()
    return _Header(video.width, video.height, video.frame_count, video.fps, listed)


def _encoded(tracklet: Tracklet) -> msgspec.Raw:
    boxes = enumerate(tracklet.boxes.astype(float).round(2).tolist(), tracklet.begin)
    entry = _Entry(
        tracklet.category,
        {str(frame): box for frame, box in boxes},
        tracklet.score,
        tracklet.id,
        class_probabilities=dict(tracklet.probabilities or {}) or None,
    )
    if tracklet.appearance is not None:
        rows = tracklet.appearance_at(min(len(tracklet.appearance), APPEARANCE_POINTS))
        entry.appearance = rows.astype(float).round(4).tolist()
    return msgspec.Raw(msgspec.json.encode(entry))
