"""deepSORT (Wojke et al., 2017), vectorised over tracks. It works without appearance too."""

import bisect
import dataclasses
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.frontend import kalman
from vrdjax.frontend.history import History
from vrdjax.frontend.motion import Motion
from vrdjax.geometry import Boxes, Floats, Integers, iou
from vrdjax.io.arguments import Options
from vrdjax.structures import Detections, Tracklet
from vrdjax.tracks.checks import probability

FORBIDDEN = 1e5
OTHER_CLASS_COST = 0.3  # a detector may waver between classes, so a change is only discouraged


USUAL_MAX_AGE, USUAL_DETECTIONS = 30, 3


@dataclass(frozen=True)
class TrackerSettings(Options):
    """How detections are linked into tracks. Give it as `FrontEnd(tracker=...)`."""

    min_score: float = 0.3  # of a detection
    min_start_score: float = 0.7  # of a detection that starts a track
    max_age: int | None = None  # frames for which an unseen track lives; None goes by the input
    min_detections: int | None = None  # in a track that is kept; None goes by the input
    max_cosine_distance: float = 0.2
    max_iou_distance: float = 0.8
    gallery: int = 30  # appearance features that a track is recognised by

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("min_score", "min_start_score", "max_iou_distance"):
            probability(getattr(self, name), f"--{name.replace('_', '-')}")
        if not 0 < self.max_cosine_distance <= 2:
            raise InputError("--max-cosine-distance must lie above 0, and at most at 2")
        if any(
            each is not None and each < 1
            for each in (self.min_detections, self.gallery, self.max_age)
        ):
            raise InputError("max_age, min_detections and gallery must be 1 or more")

    def for_stride(self, stride: int) -> "TrackerSettings":
        """For detections that come so many frames apart."""
        if self.max_age is not None and self.max_age < stride:
            raise InputError(
                f"detections come every {stride} frames, so no track would outlive --max-age "
                f"{self.max_age}; raise it"
            )
        return dataclasses.replace(self, max_age=self.max_age or max(USUAL_MAX_AGE, stride))


def track(frames: Iterable[Detections], settings: TrackerSettings | None = None) -> list[Tracklet]:
    """`frames` come in order, and may skip some. Ids count from 1."""
    tracker = DeepSort(settings or TrackerSettings())
    for detections in frames:
        tracker.update(detections)
    return tracker.finish()


class Paths(NamedTuple):
    """[frame, box, 4] of the latest tracks carried on, and of the new detections carried back."""

    frames: Integers
    tracks: Integers
    forwards: Boxes
    backwards: Boxes


class DeepSort:
    """With `only_sure`, a track is kept only if its detections could start one on average."""

    def __init__(self, settings: TrackerSettings, only_sure: bool = False) -> None:
        self.only_sure, self._updates = only_sure, list[int]()
        usual = settings.min_detections or USUAL_DETECTIONS
        self.settings, self.frame = dataclasses.replace(settings, min_detections=usual), -1
        self.min_detections = usual
        self.max_age = settings.max_age or USUAL_MAX_AGE
        self._unused: Counter[str] = Counter()  # detections, by the setting that they fail
        self._finished: list[Tracklet] = []
        # One entry for each live track:
        self._histories: list[History] = []
        self._state = kalman.begin(np.empty((0, 4)))
        self._last_seen = np.empty(0, int)
        self._galleries: Floats | None = None  # [track, slot, dim], of unit vectors

    def update(self, detections: Detections, motion: Motion | None = None) -> None:
        """`motion` is that of the pictures since the last update."""
        previous, self.frame = self.frame, detections.frame
        self._updates.append(self.frame)
        is_live = self._last_seen >= (previous + 1 if motion else self.frame) - self.max_age
        if not is_live.all():
            self._keep(is_live)
        for _ in range(min(self.frame - previous, self.max_age)):
            kalman.predict(self._state)
        self._unused["min_score"] += int((detections.scores < self.settings.min_score).sum())
        detections = detections.where(np.flatnonzero(detections.scores >= self.settings.min_score))
        if max(len(detections.boxes), len(self._histories) // 4) > limits.TRACKLETS:
            raise InputError(
                f"frame {self.frame} has {len(detections.boxes):,} boxes, and "
                f"{len(self._histories):,} tracks are live; the limits are {limits.TRACKLETS:,} "
                f"and {4 * limits.TRACKLETS:,}. Raise --min-score"
            )
        values, features = kalman.measured(detections.boxes), _unit(detections.appearance)
        paths = self._carry(motion, detections.boxes, previous) if motion else None
        tracks, rows = self._match(detections, values, features, previous, paths)
        self._state[:, tracks] = kalman.corrected(self._state[:, tracks], values[rows])

        is_free = np.ones(len(values), bool)
        is_free[rows] = False
        new = np.flatnonzero(is_free & (detections.scores >= self.settings.min_start_score))
        self._unused["min_start_score"] += int(is_free.sum()) - len(new)
        if len(new):
            tracks = np.append(tracks, len(self._histories) + np.arange(len(new)))
            rows = np.append(rows, new)
            self._start(values[new], None if features is None else features[new])
        self._last_seen[tracks] = self.frame
        if features is not None and self._galleries is not None:
            slots = [len(self._histories[k].frames) % self.settings.gallery for k in tracks]
            self._galleries[tracks, slots] = features[rows]
        boxes = detections.boxes[rows]
        if paths:
            self._fill(paths, dict(zip(tracks.tolist(), rows.tolist(), strict=True)))
        else:  # the filter alone lags
            boxes = (boxes + kalman.boxes_of(self._state[kalman.MEAN, tracks])) / 2
        for number, row, box in zip(tracks.tolist(), rows.tolist(), boxes.tolist(), strict=True):
            self._histories[number].add(detections, row, box)

    def finish(self) -> list[Tracklet]:
        """End every track, as at a cut between shots. Returns all that have ended."""
        self._keep(np.zeros(len(self._histories), bool))
        return self._finished

    def reasons(self) -> str:
        """Why detections are in no track, if any are."""
        wording = {
            "min_score": "score under --min-score",
            "min_start_score": "join no track, or one that scores under --min-start-score",
            "min_detections": "are in tracks shorter than --min-detections",
        }
        parts = [
            f"{count} {wording[name]} {getattr(self.settings, name):g}"
            for name, count in self._unused.items()
            if count
        ]
        return f"of the detections, {'; '.join(parts)}" if parts else ""

    def _match(
        self,
        detections: Detections,
        values: Floats,
        features: Floats | None,
        previous: int,
        paths: Paths | None,
    ) -> tuple[Integers, Integers]:
        """The matching cascade, from the most recently seen tracks; then IoU, for the latest."""
        settings, is_free = self.settings, np.ones(len(values), bool)
        if not (self._histories and is_free.any()):
            return np.empty(0, int), np.empty(0, int)
        apart = 1 - iou(kalman.boxes_of(self._state[kalman.MEAN])[:, None], detections.boxes)
        if paths:  # judged at both ends of the gap
            back = 1 - iou(paths.forwards[0][:, None], paths.backwards[0])
            apart[paths.tracks] = (apart[paths.tracks] + back) / 2
        classes = np.array([each.category for each in self._histories])[:, None]
        cost = apart + OTHER_CLASS_COST * (classes != np.array(detections.categories))
        by_overlap = np.where(apart <= settings.max_iou_distance, cost, FORBIDDEN)
        is_latest, is_near = (
            self._last_seen == previous,
            kalman.distances(self._state, values) <= kalman.GATE,
        )
        if features is None or self._galleries is None:
            in_cascade = np.where(is_near | is_latest[:, None], by_overlap, FORBIDDEN)
        else:
            unlike = 1 - (self._galleries @ features.T).max(axis=1)
            is_alike = is_near & (unlike <= settings.max_cosine_distance)
            in_cascade = np.where(is_alike, unlike / settings.max_cosine_distance + cost, FORBIDDEN)

        levels = sorted(set(self._last_seen.tolist()), reverse=True)
        stages = [(in_cascade, self._last_seen == level) for level in levels]
        partner = np.full(len(self._histories), -1)
        for costs, takes_part in [*stages, (by_overlap, is_latest)]:
            tracks, rows = (takes_part & (partner < 0)).nonzero()[0], is_free.nonzero()[0]
            if not len(rows):
                break
            costs = costs[tracks][:, rows]
            chosen = linear_sum_assignment(costs)
            is_allowed = costs[chosen] < FORBIDDEN
            rows = rows[chosen[1][is_allowed]]
            partner[tracks[chosen[0][is_allowed]]], is_free[rows] = rows, False
        tracks = (partner >= 0).nonzero()[0]
        return tracks, partner[tracks]

    def _carry(self, motion: Motion, boxes: Boxes, previous: int) -> Paths:
        """Move the latest tracks as their pictures move, and the others with the camera."""
        tracks = np.flatnonzero(self._last_seen == previous)
        last = np.reshape([self._histories[k].boxes[-1] for k in tracks], (-1, 4))
        paths = Paths(
            motion.frames, tracks, motion.carried(last), motion.carried(boxes, backwards=True)
        )
        camera, mean, velocity = motion.camera.sum(axis=0), *self._state[: kalman.VELOCITY + 1]
        mean[:, :2] += camera
        mean[tracks], velocity[tracks] = kalman.measured(paths.forwards[-1]), 0
        own = paths.forwards[-1, :, :2] - last[:, :2] - camera
        velocity[tracks, :2] = own / (self.frame - previous)
        return paths

    def _fill(self, paths: Paths, rows: dict[int, int]) -> None:
        """Between two detections a box blends both paths. Past a track's end, it goes halfway."""
        frames = paths.frames
        share = (frames - frames[0]) / (frames[-1] - frames[0])
        for position, number in enumerate(paths.tracks.tolist()):
            history, forwards = self._histories[number], paths.forwards[:, position]
            if number in rows:
                backwards = paths.backwards[:, rows.pop(number)]
                history.carry(frames, forwards + share[:, None] * (backwards - forwards))
            else:
                history.carry(frames[share <= 0.5], forwards[share <= 0.5], is_tail=True)
        for number, row in rows.items():
            self._histories[number].carry(frames[share >= 0.5], paths.backwards[share >= 0.5, row])

    def _start(self, values: Floats, features: Floats | None) -> None:
        self._histories += [History() for _ in values]
        self._state = np.concatenate([self._state, kalman.begin(values)], axis=1)
        self._last_seen = np.append(self._last_seen, [self.frame] * len(values))
        if features is not None:
            new = features[:, None].repeat(self.settings.gallery, axis=1)
            self._galleries = new if self._galleries is None else np.vstack([self._galleries, new])

    def _sureness(self, history: History) -> float:
        """Its mean score, with each time that it was looked for and missed as half a zero."""
        first, last = (bisect.bisect(self._updates, history.frames[k]) for k in (0, -1))
        return 2 * history.total_score / (len(history.frames) + last - first + 1)

    def _keep(self, is_live: np.ndarray) -> None:
        for history, lives in zip(self._histories, is_live, strict=True):
            if lives:
                continue
            if len(history.frames) < self.min_detections:
                self._unused["min_detections"] += len(history.frames)
            elif self.only_sure and self._sureness(history) < self.settings.min_start_score:
                self._unused["min_start_score"] += len(history.frames)
            else:
                self._finished.append(history.tracklet(len(self._finished) + 1))
        self._histories = [
            each for each, lives in zip(self._histories, is_live, strict=True) if lives
        ]
        self._state, self._last_seen = self._state[:, is_live], self._last_seen[is_live]
        if self._galleries is not None:
            self._galleries = self._galleries[is_live]


def _unit(features: Floats | None) -> Floats | None:
    if features is None:
        return None
    features = features.astype(np.float32)
    unit: Floats = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-9)
    return unit
