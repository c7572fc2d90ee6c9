"""What should not change a relation, tried on real tracks.

`python -m benchmarks.invariance MODEL RECORDS SPLIT [DETECTIONS]`. The detections are those of
MOT15's PETS09-S2L1, a street.
"""

import dataclasses
import statistics
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import vrdjax
from vrdjax import Model, Relation, Tracklet, Video
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.metrics.relation import match
from vrdjax.training.inference import read_items

JOINED, RIDES, RIDE_SECONDS, WHOLE_SECONDS, LASTING_SECONDS = 16, 10, 5, 180, 2
STREET_SIZE, STREET_FPS = (768, 576), 7


def changed(video: Video, change: Callable[[Tracklet], dict[str, Any]], **fields: Any) -> Video:
    tracklets = tuple(dataclasses.replace(each, **change(each)) for each in video.tracklets)
    return dataclasses.replace(video, tracklets=tracklets, **fields)


def span_iou(a: float, b: float, c: float, d: float) -> float:
    return (min(b, d) - max(a, c)) / (max(b, d) - min(a, c))


def unchanged(before: Sequence[Relation], after: Sequence[Relation], shift: int = 0) -> list[bool]:
    scores = {(r.sentence, r.begin - shift, r.end - shift): r.score for r in after}
    return [abs(scores.get((r.sentence, r.begin, r.end), -1) - r.score) < 1e-3 for r in before]


def joined(model: Model, videos: Sequence[Video]) -> list[bool]:
    size = statistics.mode((v.width, v.height) for v in videos)
    like = [v for v in videos if (v.width, v.height) == size][:JOINED]
    clips = [changed(v, lambda t, v=v: {"id": f"{v.id}/{t.id}"}, fps=like[0].fps) for v in like]
    starts = np.cumsum([0, *(v.frame_count for v in clips)]).tolist()
    tracklets = tuple(
        dataclasses.replace(t, begin=t.begin + start)
        for v, start in zip(clips, starts, strict=False)
        for t in v.tracklets
    )
    whole = model.predict(Video("joined", *size, starts[-1], tracklets, like[0].fps))
    return [
        each
        for v, start in zip(clips, starts, strict=False)
        for each in unchanged(model.predict(v), whole, start)
    ]


def brief_rides(model: Model, videos: Sequence[Video]) -> list[bool]:
    """Before and after a real ride, the two stand still on opposite sides of the picture."""
    found = []
    for video in videos:
        count, whole = round(RIDE_SECONDS * video.fps), round(WHOLE_SECONDS * video.fps)
        rides = (r for r in video.relations if r.predicate == "ride" and r.end - r.begin >= count)
        if ride := next(rides, None):
            begin, tracklets = whole // 2, []
            for side, each in enumerate((ride.subject, ride.object)):
                real = each.boxes_in(ride.begin, ride.begin + count)
                x1, y1, x2, y2 = real[0]
                width = min(x2 - x1, video.width / 3)
                left = side * (video.width - width)
                boxes = np.tile(np.array([left, y1, left + width, y2], float), (whole, 1))
                boxes[begin : begin + count] = real
                tracklets.append(Tracklet(each.category, 0, boxes, id=side))
            long = Video("long", video.width, video.height, whole, tuple(tracklets), video.fps)
            guesses = model.predict(long, predicates="ride")
            found.append(
                any(span_iou(r.begin, r.end, begin, begin + count) >= 0.5 for r in guesses)
            )
    return found[:RIDES]


def at_rate(model: Model, video: Video, fps: float) -> list[bool]:
    """Whether each relation is still over the threshold, with half of its span or more."""

    def resampled(each: Tracklet) -> dict[str, Any]:
        first = int(each.begin * fps / video.fps + 0.5)
        frames = np.arange(first, max(int(each.end * fps / video.fps + 0.5), first + 1))
        sides = [np.interp(frames * video.fps / fps, range(*each.span), s) for s in each.boxes.T]
        return {"begin": first, "boxes": np.transpose(sides)}

    count = int(video.frame_count * fps / video.fps) + 2
    others = model.predict(changed(video, resampled, fps=fps, frame_count=count))
    return [
        any(
            r.sentence == o.sentence and span_iou(r.begin_s, r.end_s, o.begin_s, o.end_s) >= 0.5
            for o in others
        )
        for r in model.predict(video)
    ]


def calibration_error(model: Model, videos: Sequence[Video]) -> float:
    """Of scores over 0.2, in bins of 0.1, weighted by their counts."""
    rows = []
    for video in videos:
        found = model.predict(video, threshold=0.2)
        guesses = [r for r in found if video.labelled is None or r.predicate in video.labelled]
        truths = match(video.relations, guesses)
        rows += [(r.score, truth is not None) for r, truth in zip(guesses, truths, strict=True)]
    scores, hits = np.array(rows).T
    return float(np.abs(np.bincount((10 * scores).astype(int), scores - hits)).sum() / len(rows))


def show(name: str, outcomes: Sequence[bool]) -> None:
    print(f"{name}: {sum(outcomes)} of {len(outcomes)}, {np.mean(outcomes):.1%}")


def street(model: Model, detections: str) -> None:
    (tracklets,) = vrdjax.track(detections=detections).values()
    frames = max(each.end for each in tracklets)
    video = Video("street", *STREET_SIZE, frames, tuple(tracklets), STREET_FPS)
    relations = model.predict(video)
    related = {t.id for r in relations for t in (r.subject, r.object)}
    lasting = [t.id in related for t in tracklets if len(t.boxes) >= LASTING_SECONDS * STREET_FPS]
    show(f"a street of {len(tracklets)}, lasting tracks with a relation", lasting)

    def negated(each: Tracklet) -> Tracklet:
        return dataclasses.replace(each, id=-int(each.id))

    reverse = dataclasses.replace(video, tracklets=tuple(map(negated, tracklets[::-1])))
    named_back = [
        dataclasses.replace(r, subject=negated(r.subject), object=negated(r.object))
        for r in model.predict(reverse)
    ]
    show("its ids reversed, relations unchanged", unchanged(relations, named_back))


def measure(model: Model, records: str, split: str, detections: str = "") -> None:
    videos = list(read_items(model.members[0].task, Records(records), split, annotated=True))
    show(f"{JOINED} clips joined, relations unchanged", joined(model, videos))
    for fps in (10, 60):
        show(f"at {fps} fps, relations kept", [k for v in videos for k in at_rate(model, v, fps)])
    doubtful = [changed(v, lambda _: {"score": 0.6}) for v in videos]
    pairs = zip(map(model.predict, videos), map(model.predict, doubtful), strict=True)
    show("confidence 0.6, relations unchanged", [k for each in pairs for k in unchanged(*each)])
    print(f"calibration error: {calibration_error(model, videos):.3f}")
    if rides := brief_rides(model, videos):
        show("brief rides found and timed", rides)
    if detections:
        street(model, detections)


if __name__ == "__main__":
    vrdjax.tune_process()
    measure(vrdjax.load(sys.argv[1]), *sys.argv[2:])
