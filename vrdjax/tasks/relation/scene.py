"""One video's part of the report, as the compact data that the page draws."""

import base64
import io
import itertools
from collections.abc import Sequence

import numpy as np
from PIL import ImageOps

from vrdjax.io.json_files import Json
from vrdjax.io.video import VideoFrames
from vrdjax.io.video_writer import encode
from vrdjax.structures import DEFAULT_FPS, Relation, Tracklet, Video
from vrdjax.tasks.relation.data.predictions import NO_ID
from vrdjax.tasks.relation.metrics.faults import FAULTS, Causes
from vrdjax.tasks.relation.metrics.precision import average_precision
from vrdjax.tasks.relation.metrics.relation import match, ranked
from vrdjax.viz.overlay import hue

FOOTAGE_SIZE = (720, 720)  # the most pixels
SAMPLE_RATE = 10  # boxes a second; the page interpolates between them


def scene(
    video_id: str,
    guesses: Sequence[Relation],
    tracked: Video | None,
    truth: Video | None,
    frames: VideoFrames | None,
    fps: float | None = None,
) -> Json:
    """`tracked` has the guesses' tracklets, if they are known apart from the guesses.

    A relation is [subject track, predicate, object track, begin, end, score, outcome, cause, the
    true relation that it resembles]. The last is an index of "truths", whose rows stop at the end.
    """
    guesses, truths = ranked(guesses), truth.relations if truth else ()
    judged, missed, precision = _judged(guesses, truth)
    tracks = _Tracks(tracked.tracklets if tracked else (), guesses, truths)
    true_rows = {each: tracks.row(each) for each in truths}
    rows = [
        [*tracks.row(r), float(f"{r.score:.4g}"), *j] for r, j in zip(guesses, judged, strict=True)
    ]
    footage = frames and _footage(frames)
    video = frames.header() if frames else truth or tracked
    if video is None:
        far = 1.05 * np.max([(16, 9), *(t.boxes[:, 2:].max(axis=0) for t in tracks.found)], axis=0)
        video = Video(video_id, int(far[0]), int(far[1]), 1, fps=fps or DEFAULT_FPS)
    return {
        "id": video_id,
        "AP": precision,
        "size": (video.width, video.height),
        "frames": max([video.frame_count, *(each.end for each in guesses)]),
        "fps": video.fps,
        "times": [round(each, 3) for each in video.times],
        "footage": footage,
        "tracks": [
            _sampled(t, name, video.fps)
            for t, name in zip(tracks.found, tracks.names(), strict=True)
        ],
        "relations": rows + [[*true_rows[each], None, "missed"] for each in missed],
        "truths": list(true_rows.values()),
    }


def _judged(
    guesses: Sequence[Relation], truth: Video | None
) -> tuple[list[tuple[object, ...]], list[Relation], float | None]:
    """How each guess fares; the true relations that none finds; and the AP."""
    if truth is None or not truth.relations:
        return [("false", FAULTS[-1]) if truth else ("",)] * len(guesses), [], None
    matches, place = match(truth.relations, guesses), {r: k for k, r in enumerate(truth.relations)}
    causes, found = Causes(truth.relations, guesses, matches), set(matches)
    judged: list[tuple[object, ...]] = [
        ("hit",)
        if kind < 0
        else ("false", FAULTS[kind], (like := causes.resembled(k)) and place[like])
        for k, kind in enumerate(causes.kinds.tolist())
    ]
    missed = [each for each in truth.relations if each not in found]
    return judged, missed, 100 * average_precision(causes.kinds < 0, len(truth.relations))


class _Tracks:
    """The challenge's file repeats boxes in every relation. This finds the tracks behind them."""

    def __init__(
        self, known: Sequence[Tracklet], guesses: Sequence[Relation], truths: Sequence[Relation]
    ) -> None:
        self.found = list(known)
        self._by_box: dict[tuple[object, int, bytes], int] = {}
        self._has_ids = all(NO_ID not in (r.subject.id, r.object.id) for r in guesses)
        self._numbers = {each: number for number, each in enumerate(known)}
        for number, each in enumerate(known if truths else ()):
            self._index(each, number)
        self._add(guesses)
        self._predicted = len(self.found)
        self._add(truths)

    def row(self, each: Relation) -> list[object]:
        subject, target = self._numbers[each.subject], self._numbers[each.object]
        return [subject, each.predicate, target, each.begin, each.end]

    def names(self) -> list[str]:
        """A track that only the annotation has is marked so, since its id is of another series."""
        counts = itertools.count(1)
        return [
            f"{t.category} ({next(counts)})"
            if t.id == NO_ID
            else t.name + " (true)" * (k >= self._predicted > 0)
            for k, t in enumerate(self.found)
        ]

    def _add(self, relations: Sequence[Relation]) -> None:
        tracklets = dict.fromkeys(t for each in relations for t in (each.subject, each.object))
        for each in sorted(tracklets, key=lambda t: -len(t.boxes)):
            if each not in self._numbers:
                self._numbers[each] = self._merged(each)

    def _merged(self, new: Tracklet) -> int:
        keys = (self._key(new, k) for k in range(len(new.boxes)))
        number = next((self._by_box[key] for key in keys if key in self._by_box), None)
        if number is not None:
            old = self.found[number]
            first, last = max(old.begin, new.begin), min(old.end, new.end)
            if not np.allclose(old.boxes_in(first, last), new.boxes_in(first, last), atol=0.01):
                number = None
            elif (first, last) == new.span:
                return number
            else:
                parts = [new.boxes[: first - new.begin], old.boxes, new.boxes[last - new.begin :]]
                begin = min(new.begin, old.begin)
                self.found[number] = Tracklet(old.category, begin, np.vstack(parts), id=old.id)
        if number is None:
            number = len(self.found)
            self.found.append(new)
        self._index(new, number)
        return number

    def _index(self, tracklet: Tracklet, number: int) -> None:
        for k in range(len(tracklet.boxes)):
            self._by_box.setdefault(self._key(tracklet, k), number)

    def _key(self, tracklet: Tracklet, row: int) -> tuple[object, int, bytes]:
        owner = (tracklet.category, tracklet.id) if self._has_ids else tracklet.category
        return owner, tracklet.begin + row, tracklet.boxes[row].astype(np.float32).tobytes()


def _sampled(tracklet: Tracklet, name: str, fps: float) -> Json:
    count = -(-len(tracklet.boxes) // max(round(fps / SAMPLE_RATE), 1))
    rows = np.linspace(0, len(tracklet.boxes) - 1, max(count, 2)).round().astype(int)
    return {
        "name": name,
        "id": tracklet.id,
        "category": tracklet.category,
        "hue": hue(name),
        "span": tracklet.span,
        "boxes": tracklet.boxes[rows].round().astype(int).ravel().tolist(),
    }


def _footage(video: VideoFrames) -> str:
    """At a constant rate, so that a time in it gives a frame's number."""
    small = (
        (
            number / video.fps,
            ImageOps.contain(image, FOOTAGE_SIZE) if max(image.size) > max(FOOTAGE_SIZE) else image,
        )
        for number, image in video.frames()
    )
    file = io.BytesIO()
    encode(file, small, video.fps)
    return base64.b64encode(file.getvalue()).decode()
