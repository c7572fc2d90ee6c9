"""Boxes as a file lists them, one a row, and how rows become tracks or frames."""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.geometry import Boxes, Floats, Integers, Mask, iou, is_inverted
from vrdjax.io.json_files import Json
from vrdjax.progress import note
from vrdjax.structures import Detections, Track, plain_name
from vrdjax.tracks import checks

Key = TypeVar("Key")
Values = NDArray[np.object_]  # shared Python objects, so that one long name costs its length once

LONG_TABLE = 200_000  # rows, past which boxes are kept in single precision, as models see them
SAME_OBJECT_IOU = 0.5  # between an id's last box in one class and its first in another


@dataclass(frozen=True)
class Rows:
    frame: Integers  # from 0
    id: Values  # None for a box with no track
    category: Values
    boxes: Boxes
    score: Floats
    place: Integers  # the line, or other `unit`, that a mistake is reported at
    unit: str = "line"
    appearance: Floats | None = None
    is_normalised: bool = False  # boxes are in fractions of the frame
    size: tuple[int, int] | None = None  # of the frame, if the file says

    @classmethod
    def checked(
        cls,
        frame: Floats,
        ids: Iterable[object],
        labels: Iterable[str],
        boxes: Boxes,
        score: Floats,
        places: Sequence[int] | Integers,
        unit: str = "line",
        first_frame: int = 0,
    ) -> Self:
        for is_right, problem in [
            (np.isfinite(frame + score + boxes.sum(axis=1)), "a number is NaN or infinite"),
            (frame == frame.round(), "the frame must be a whole number"),
            (frame >= first_frame, f"frames in this form count from {first_frame}"),
            (frame < limits.FRAMES, f"the frame is over the limit of {limits.FRAMES:,}"),
            ((np.abs(boxes) <= limits.PIXELS).all(axis=1), "the box is not a place in a frame"),
        ]:
            if not is_right.all():
                raise InputError(f"{unit} {places[int(np.argmin(is_right))]}: {problem}")
        frames, place = (frame - first_frame).astype(np.int32), np.asarray(places, np.int32)
        return cls(frames, values(ids), values(labels), boxes, score, place, unit)

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        """Its columns grow in place, so that a long table is never held twice."""
        first, count = next(parts := iter(parts)), 0
        columns: Json = {name: getattr(first, name)[:0].copy() for name in first._columns()}
        for part in itertools.chain([first], parts):
            start, count = count, count + len(part.frame)
            if count > LONG_TABLE:
                columns["boxes"] = columns["boxes"].astype(np.float32, copy=False)
            for name, column in columns.items():
                column.resize((count, *column.shape[1:]), refcheck=False)
                column[start:] = getattr(part, name)
        return dataclasses.replace(first, **columns)

    def where(self, chosen: Mask | Integers) -> Self:
        return dataclasses.replace(self, **{k: getattr(self, k)[chosen] for k in self._columns()})

    def named(self, classes: Mapping[str, str]) -> Self:
        if all(label == name for label, name in classes.items()):
            return self
        return dataclasses.replace(self, category=values(map(classes.__getitem__, self.category)))

    def by_video(self, videos: Iterable[str], otherwise: str) -> dict[str, Self]:
        """`otherwise` names the one video of a file with no rows."""
        groups = _groups(videos)
        if len(groups) <= 1:
            return {next(iter(groups), otherwise): self}
        return {name: self.where(members) for name, members in groups.items()}

    def in_pixels(self, size: tuple[int, int] | None) -> Self:
        if size and self.size and size != self.size:
            raise InputError(f"it is for pictures of {self.size[0]}x{self.size[1]}; give that size")
        if not self.is_normalised:
            return self
        if size is None:
            raise InputError("its boxes are in fractions of the frame; give --size WxH")
        return dataclasses.replace(self, boxes=self.boxes * np.tile(size, 2), is_normalised=False)

    def tracks(self) -> list[Track]:
        """Each has its majority class and its mean score."""
        groups = _groups(self.id)
        untracked = groups.pop(None, np.empty(0, int))
        if len(untracked) and not groups:
            raise InputError("these are detections, with no track ids; run `vrdjax track` on them")
        if len(untracked):
            note(f"skipped {len(untracked)} boxes that have no track id")
        ids = sorted(groups, key=lambda each: (isinstance(each, str), each))
        by_id = [groups.pop(k) for k in ids]
        for members in by_id:
            members[:] = members[np.argsort(self.frame[members], kind="stable")]
        counts_by_class, tracks, wavering = any(map(self._has_two_classes_at_once, by_id)), [], 0
        for members in by_id:
            for rows in self.where(members)._objects(counts_by_class):
                wavering += len(set(map(plain_name, set(rows.category)))) > 1
                tracks.append(rows._track())
        if wavering:
            note(f"{wavering} tracks waver between classes; each takes its commonest")
        return tracks

    def frames(self, min_score: float = 0.0) -> Iterator[Detections]:
        """A box under `min_score` is never tracked, so it does not matter if it is inverted."""
        rows = self.where((self.score >= min_score) | ~is_inverted(self.boxes))
        rows._require_upright()
        checks.require_pixels(rows.boxes)
        for frame, members in sorted(_groups(rows.frame.tolist()).items()):
            looks = None if rows.appearance is None else rows.appearance[members]
            names = rows.category[members].tolist()
            yield Detections(frame, rows.boxes[members], rows.score[members], names, looks)

    def _columns(self) -> list[str]:
        return [name for name, value in vars(self).items() if isinstance(value, np.ndarray)]

    def _has_two_classes_at_once(self, members: Integers) -> bool:
        twice = np.flatnonzero(np.diff(self.frame[members]) == 0)
        names = (self.category[members[k : k + 2]] for k in twice)
        return any(plain_name(one) != plain_name(other) for one, other in names)

    def _objects(self, counts_by_class: bool) -> list[Self]:
        """One id's objects. A detector's class may waver, but another object is somewhere else."""
        if len(set(self.category)) == 1:
            return [self]
        classes = list(_groups(map(plain_name, self.category)).values())
        is_handed_on = all(
            before[-1] < after[0]
            and iou(self.boxes[before[-1]], self.boxes[after[0]]) < SAME_OBJECT_IOU
            for before, after in itertools.pairwise(classes)
        )
        return list(map(self.where, classes)) if counts_by_class or is_handed_on else [self]

    def _track(self) -> Track:
        self._require_upright()
        category, score = Counter(self.category).most_common(1)[0][0], float(self.score.mean())
        track = Track(category, self.frame, self.boxes, score, self.id[0], self.appearance)
        with located(f"track {track.id}"):
            checks.require_rising(track)
            checks.require_pixels(track.boxes)
        return track

    def _require_upright(self) -> None:
        if (inverted := is_inverted(self.boxes)).any():
            place = self.place[inverted].min()
            raise InputError(f"{self.unit} {place}: the box is inverted, or has a negative size")


def values(items: Iterable[object]) -> Values:
    return np.fromiter(items, object)


def corners(boxes: Boxes) -> Boxes:
    """From left, top, width, height."""
    return np.concatenate([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], axis=1)


def centred(boxes: Boxes) -> Boxes:
    """Corners, from the centre, width and height."""
    return np.concatenate([boxes[:, :2] + side * boxes[:, 2:] for side in (-0.5, 0.5)], axis=1)


def _groups(keys: Iterable[Key]) -> dict[Key, Integers]:
    """Where each key occurs, in the order of their first occurrences."""
    numbers: dict[Key, int] = defaultdict(itertools.count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, keys), np.int32)
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    return dict(zip(numbers, members, strict=False))
