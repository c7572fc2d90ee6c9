"""Prediction files in the challenge's submission format, read and written a video at a time."""

import dataclasses
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Annotated

import msgspec
import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Boxes, Span, is_inverted
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.json_files import decode
from vrdjax.io.large_json import VideoEntries
from vrdjax.structures import Relation, Track, Tracklet
from vrdjax.tasks.shared.counting import Respelling
from vrdjax.tracks import checks
from vrdjax.tracks.challenge import decode_tracks
from vrdjax.tracks.checks import Box, Identifier, Name, Score, own_id

HEAD = b'{"version":"VERSION 1.0","external_data":{"used":false,"details":""},"results":{'

NO_ID = ""
LONGEST_SHARED = 10_000  # frames of a tracklet whose text is worth keeping for its next relation
Frame = Annotated[int, msgspec.Meta(ge=-limits.FRAMES, le=limits.FRAMES)]


class _RelationEntry(msgspec.Struct, gc=False):
    triplet: tuple[Name, Name, Name]
    score: Score
    duration: tuple[Frame, Frame]
    sub_traj: msgspec.Raw
    obj_traj: msgspec.Raw
    # Ours alone. The challenge's scorer ignores them.
    subject_id: Identifier | None = None
    object_id: Identifier | None = None


class _ActionEntry(msgspec.Struct, gc=False):
    category: str
    score: Score
    duration: tuple[Frame, Frame]
    trajectory: msgspec.Raw


def write_predictions(path: PathLike, videos: Iterable[tuple[str, Sequence[Relation]]]) -> int:
    """Write each (video id, relations) as it comes; return the number of videos."""
    count = 0
    with new_file(path) as file:
        file.write(HEAD)
        for count, (video_id, relations) in enumerate(videos, 1):
            file.write((b",\n" if count > 1 else b"\n") + msgspec.json.encode(video_id) + b":")
            file.writelines(_encoded(relations))
        file.write(b"\n}}\n")
    return count


def _encoded(relations: Sequence[Relation]) -> Iterator[bytes]:
    texts: dict[Tracklet, _BoxText] = {}

    def trajectory(tracklet: Tracklet, relation: Relation) -> msgspec.Raw:
        if len(tracklet.boxes) > LONGEST_SHARED:
            part = tracklet.cropped(relation.begin, relation.end)
            return msgspec.Raw(_BoxText(part).text)
        if tracklet not in texts:
            texts[tracklet] = _BoxText(tracklet)
        return texts[tracklet].between(relation.begin, relation.end)

    yield b"["
    for position, each in enumerate(relations):
        trajectories = trajectory(each.subject, each), trajectory(each.object, each)
        entry = _RelationEntry(
            each.triplet,
            each.score,
            (each.begin, each.end),
            *trajectories,
            each.subject.id,
            each.object.id,
        )
        yield b"," * (position > 0) + msgspec.json.encode(entry)
    yield b"]"


class _BoxText:
    """A tracklet's boxes as JSON, encoded once and sliced for each of its relations."""

    def __init__(self, tracklet: Tracklet) -> None:
        boxes = tracklet.boxes.astype(float).round(2)
        whole = boxes.astype(int)
        self.text = msgspec.json.encode((whole if (whole == boxes).all() else boxes).tolist())
        openings = np.flatnonzero(np.frombuffer(self.text, np.uint8) == ord("["))
        self.starts = np.append(openings[1:], len(self.text))
        self.first = tracklet.begin

    def between(self, begin: int, end: int) -> msgspec.Raw:
        start, stop = self.starts[begin - self.first], self.starts[end - self.first] - 1
        return msgspec.Raw(b"[%b]" % self.text[start:stop])


class PredictionFile:
    """Any program's predictions. `inverted` counts the inverted boxes read so far."""

    def __init__(self, path: PathLike, labels: Collection[str] = ()) -> None:
        self.path, self._respelt = path, Respelling(labels, path)
        self.videos = VideoEntries(path)
        self.inverted = 0

    def relations(self, video_id: str) -> list[Relation]:
        relations = []
        seen: dict[bytes, tuple[Boxes, int]] = {}
        with located(f"{self.path}: video {video_id}"):
            entries = decode(self.videos.get(video_id, b"[]"), list[_RelationEntry])
            for position, entry in enumerate(entries):
                subject, predicate, target = map(self._respelt, entry.triplet)
                begin, end = span = entry.duration
                first = self._boxes(entry.sub_traj, span, seen, f"entry {position}, sub_traj")
                second = self._boxes(entry.obj_traj, span, seen, f"entry {position}, obj_traj")
                ids = [
                    NO_ID if k is None else own_id(k) for k in (entry.subject_id, entry.object_id)
                ]
                pair = (
                    Tracklet(subject, begin, first, id=ids[0]),
                    Tracklet(target, begin, second, id=ids[1]),
                )
                relations.append(Relation(pair[0], predicate, pair[1], begin, end, entry.score))
        return relations

    def tracks(self, video_id: str) -> list[Track]:
        with located(f"{self.path}: video {video_id}"):
            tracks = decode_tracks(self.videos.get(video_id, b"[]"))
        self.inverted += sum(int(is_inverted(track.boxes).sum()) for track in tracks)
        return [dataclasses.replace(t, category=self._respelt(t.category)) for t in tracks]

    def actions(self, video_id: str) -> list[Tracklet]:
        """Each action as its subject's tracklet, with the verb as the category."""
        with located(f"{self.path}: video {video_id}"):
            entries = decode(self.videos.get(video_id, b"[]"), list[_ActionEntry])
            return [
                Tracklet(
                    self._respelt(entry.category),
                    entry.duration[0],
                    self._boxes(entry.trajectory, entry.duration, {}, f"entry {position}"),
                    entry.score,
                )
                for position, entry in enumerate(entries)
            ]

    def _boxes(
        self, raw: msgspec.Raw, span: Span, seen: dict[bytes, tuple[Boxes, int]], place: str
    ) -> Boxes:
        text = bytes(raw)
        if text not in seen:  # a pair's predicates mostly repeat one trajectory
            with located(place):
                boxes = checks.as_boxes(decode(text, list[Box]), range(span[0], sys.maxsize))
                checks.require_pixels(boxes)
            seen[text] = boxes, int(is_inverted(boxes).sum())
        boxes, inverted = seen[text]
        if len(boxes) != span[1] - span[0] or not len(boxes):
            raise InputError(
                f"{place}: {len(boxes)} boxes for the duration {list(span)}; "
                "give one box a frame (the end is exclusive)"
            )
        self.inverted += inverted
        return boxes
