"""What a model trains on: a labelled stretch of a video, perhaps cropped, mirrored or zoomed."""

import dataclasses
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vrdjax.geometry import Mask, Span, overlap
from vrdjax.structures import Stretch, Tracklet, Video, Vocabulary, merged_relations
from vrdjax.tasks.relation.config import AugmentConfig
from vrdjax.tasks.relation.words import mirror_image

SHORTEST_CROP = 30  # frames


class Label(NamedTuple):
    subject: int  # row of `Clip.assigned`
    predicate: int
    object: int
    begin: int
    end: int


@dataclass(frozen=True)
class Clip:
    video: Video  # with its tracklets cut to `frames`
    frames: Span
    labels: list[Label]
    assigned: Mask  # [annotated object, tracklet]


def training_clip(
    video: Video,
    stretch: Stretch,
    vocabulary: Vocabulary,
    config: AugmentConfig,
    rng: np.random.Generator,
) -> Clip:
    frames = stretch.begin, stretch.end
    if rng.random() < config.crop:
        length = int(
            rng.integers(min(SHORTEST_CROP, frames[1] - frames[0]), frames[1] - frames[0] + 1)
        )
        begin = int(rng.integers(frames[0], frames[1] - length + 1))
        frames = begin, begin + length
    clip = _cut(video, stretch, frames, vocabulary)
    if rng.random() < config.mirror:
        clip = _mirrored(clip, vocabulary)
    if config.zoom:
        scale = np.exp(rng.uniform(-config.zoom, config.zoom))
        size = np.array([video.width, video.height])
        shift = size * ((1 - scale) / 2 + rng.uniform(-config.zoom, config.zoom, 2) / 4)
        clip = _with_boxes(
            clip, [t.boxes * scale + np.tile(shift, 2) for t in clip.video.tracklets]
        )
    return clip


def _cut(video: Video, stretch: Stretch, frames: Span, vocabulary: Vocabulary) -> Clip:
    assigned = np.zeros((len(video.objects), len(video.tracklets)), bool)
    for pair in stretch.assigned:
        assigned[pair] = True
    kept = [k for k, each in enumerate(video.tracklets) if overlap(each.span, frames)]
    index: dict[Tracklet, int] = {each: k for k, each in enumerate(video.objects)}
    labels = [
        Label(index[r.subject], vocabulary.predicate_index[r.predicate], index[r.object], *span)
        for r in merged_relations(r for r in video.relations if overlap((r.begin, r.end), frames))
        if (span := overlap((r.begin, r.end), frames))
    ]
    tracklets = tuple(video.tracklets[k].cropped(*frames) for k in kept)
    return Clip(dataclasses.replace(video, tracklets=tracklets), frames, labels, assigned[:, kept])


def _mirrored(clip: Clip, vocabulary: Vocabulary) -> Clip:
    names = [mirror_image(vocabulary.predicates[label.predicate]) for label in clip.labels]
    if not all(name in vocabulary.predicate_index for name in names):
        return clip
    labels = [
        label._replace(predicate=vocabulary.predicate_index[name])
        for label, name in zip(clip.labels, names, strict=True)
    ]
    flip, shift = np.array([-1, 1, -1, 1]), np.array([1, 0, 1, 0]) * clip.video.width
    boxes = [each.boxes[:, [2, 1, 0, 3]] * flip + shift for each in clip.video.tracklets]
    return dataclasses.replace(_with_boxes(clip, boxes), labels=labels)


def _with_boxes(clip: Clip, boxes: list[np.ndarray]) -> Clip:
    tracklets = tuple(
        dataclasses.replace(each, boxes=moved)
        for each, moved in zip(clip.video.tracklets, boxes, strict=True)
    )
    return dataclasses.replace(clip, video=dataclasses.replace(clip.video, tracklets=tracklets))
