"""A `Video` as a record. Names are stored as text, so each record stands alone."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from vrdjax.geometry import Integers
from vrdjax.records.examples import Example, Schema
from vrdjax.records.folder import tfds
from vrdjax.structures import (
    APPEARANCE_POINTS,
    Relation,
    Stretch,
    Tracklet,
    Triplet,
    Video,
    Vocabulary,
)
from vrdjax.tracks.checks import own_id
from vrdjax.tracks.selection import TrackFilter


class Timing(msgspec.Struct, frozen=True):
    """How long things last, in seconds."""

    mean: tuple[float, ...]  # of each predicate
    shortest: tuple[float, ...]  # under which each is rare
    longest_stretch: float  # that was trained on whole


class Calibration(msgspec.Struct, frozen=True):
    """A line through a score's logit, which makes it a probability; and a threshold on that."""

    slope: float = 1.0
    shift: float = 0.0
    threshold: float = 0.3


class VideoMetadata(msgspec.Struct, frozen=True):
    """What a relation model takes from its data, and its export keeps."""

    vocabulary: Vocabulary
    appearance_dim: int = 0
    word_dim: int = 0  # of the GloVe vectors, if there were any
    track_filter: TrackFilter = TrackFilter()
    source: str = ""  # the name that `prepare` was given
    name_vectors: dict[str, bytes] = {}  # of a model's classes that the package has none for
    timing: Timing | None = None  # a model learns it from its training split
    calibration: Calibration = Calibration()  # and this, from its validation split


class VideoStatistics(msgspec.Struct, frozen=True):
    """What the records know besides: for initial weights, and for zero-shot scores."""

    triplet_counts: dict[str, list[tuple[Triplet, int]]]  # by split
    word_vectors: dict[str, list[float]] = {}


def video_features(appearance_dim: int) -> Schema:
    """The TFDS schema. Each group is a table, stored by column; boxes are joined end to end."""
    features = tfds().features

    def column(dtype: type, *shape: int) -> Schema:
        return features.Tensor(shape=(None, *shape), dtype=dtype, encoding="bytes")

    def names() -> Schema:
        return features.Tensor(shape=(None,), dtype=np.str_)

    def tracklets(**more: Schema) -> dict[str, Schema]:
        spans, boxes = column(np.int32, 2), column(np.float32, 4)
        return {"name": names(), "category": names(), "span": spans, "boxes": boxes, **more}

    appearance = column(np.float16, APPEARANCE_POINTS, appearance_dim or 1)
    return features.FeaturesDict(
        {
            "id": features.Text(),
            "width": np.int64,
            "height": np.int64,
            "frame_count": np.int64,
            "fps": np.float32,
            "tracklets": tracklets(
                score=column(np.float32), **({"appearance": appearance} if appearance_dim else {})
            ),
            "probabilities": {
                "tracklet": column(np.int32),
                "category": names(),
                "value": column(np.float32),
            },
            "objects": tracklets(),
            "relations": {
                "objects": column(np.int32, 2),
                "predicate": names(),
                "span": column(np.int32, 2),
            },
            "stretches": column(np.int32, 2),
            "assigned": column(np.int32, 3),  # stretch, object, tracklet
        }
    )


def video_to_example(video: Video, appearance_dim: int) -> Example:
    tracklets = _columns(video.tracklets)
    tracklets["score"] = np.array([each.score for each in video.tracklets], np.float32)
    if appearance_dim:
        tracklets["appearance"] = np.array(
            [each.appearance_at(APPEARANCE_POINTS) for each in video.tracklets], np.float16
        ).reshape(-1, APPEARANCE_POINTS, appearance_dim)
    probabilities = [
        (position, name, value)
        for position, each in enumerate(video.tracklets)
        for name, value in (each.probabilities or {}).items()
    ]
    index = {each: position for position, each in enumerate(video.objects)}
    assigned = [(k, *pair) for k, each in enumerate(video.stretches) for pair in each.assigned]
    return {
        "id": video.id,
        "width": video.width,
        "height": video.height,
        "frame_count": video.frame_count,
        "fps": video.fps,
        "tracklets": tracklets,
        "probabilities": {
            "tracklet": np.array([row[0] for row in probabilities], np.int32),
            "category": [row[1] for row in probabilities],
            "value": np.array([row[2] for row in probabilities], np.float32),
        },
        "objects": _columns(video.objects),
        "relations": {
            "objects": _rows([(index[r.subject], index[r.object]) for r in video.relations], 2),
            "predicate": [each.predicate for each in video.relations],
            "span": _rows([(each.begin, each.end) for each in video.relations], 2),
        },
        "stretches": _rows([(each.begin, each.end) for each in video.stretches], 2),
        "assigned": _rows(assigned, 3),
    }


def video_from_example(example: Example, annotated: bool = True) -> Video:
    probabilities: dict[int, dict[str, float]] = {}
    for position, name, value in _read_rows(example["probabilities"], "tracklet category value"):
        probabilities.setdefault(position, {})[name.decode()] = value
    video = Video(
        example["id"].decode(),
        int(example["width"]),
        int(example["height"]),
        int(example["frame_count"]),
        _tracklets(example["tracklets"], probabilities),
        float(example["fps"]),
    )
    if not annotated:
        return video
    objects = _tracklets(example["objects"], {})
    relations = tuple(
        Relation(objects[subject], predicate.decode(), objects[target], begin, end)
        for (subject, target), predicate, (begin, end) in _read_rows(
            example["relations"], "objects predicate span"
        )
    )
    assigned = example["assigned"]
    stretches = tuple(
        Stretch(begin, end, tuple(map(tuple, assigned[assigned[:, 0] == k, 1:].tolist())))
        for k, (begin, end) in enumerate(example["stretches"].tolist())
    )
    return dataclasses.replace(video, objects=objects, relations=relations, stretches=stretches)


def _rows(rows: Sequence[Sequence[int]], width: int) -> Integers:
    return np.array(rows, np.int32).reshape(-1, width)


def _read_rows(table: Example, columns: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(table[name].tolist() for name in columns.split()), strict=True)


def _columns(tracklets: Sequence[Tracklet]) -> Example:
    boxes = [np.empty((0, 4)), *(each.boxes for each in tracklets)]
    return {
        "name": [str(each.id) for each in tracklets],
        "category": [each.category for each in tracklets],
        "span": _rows([each.span for each in tracklets], 2),
        "boxes": np.concatenate(boxes, dtype=np.float32),
    }


def _tracklets(table: Example, probabilities: dict[int, dict[str, float]]) -> tuple[Tracklet, ...]:
    if "id" in table:  # format 1, whose ids are numbers
        ids = table["id"].tolist()
    else:
        ids = [own_id(name.decode()) for name in table["name"]]
    count = len(ids)
    scores = table["score"].tolist() if "score" in table else [1.0] * count
    appearance = table.get("appearance", [None] * count)
    tracklets, start = [], 0
    for k, (category, (begin, end)) in enumerate(_read_rows(table, "category span")):
        boxes = table["boxes"][start : (start := start + end - begin)]
        extras = scores[k], ids[k], appearance[k], probabilities.get(k)
        tracklets.append(Tracklet(category.decode(), begin, boxes, *extras))
    return tuple(tracklets)
