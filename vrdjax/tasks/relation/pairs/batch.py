"""What the pair head takes besides the encoder's input: finer boxes, and windows to train on."""

from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from vrdjax.geometry import Span
from vrdjax.structures import Video
from vrdjax.tasks.relation.augmentation import Clip
from vrdjax.tasks.relation.batch import sampled_boxes
from vrdjax.tasks.relation.config import PairConfig

MIN_COVERAGE = 0.6  # of a window, by a relation that is true in it


class Trajectories(NamedTuple):
    """Of one video; a batch has one more axis in front."""

    boxes: Float[Any, "tracklet sample 4"]  # evenly spaced, from the first frame to the last
    frames: Float[Any, "tracklet 2"]  # begin and end, in frames
    aspect: Float[Any, " tracklet"]  # of the video


class Windows(NamedTuple):
    """Of one video; a batch has one more axis in front."""

    pair: Int[Any, "window role"]
    frames: Float[Any, "window 2"]
    truth: Float[Any, "window predicate"]
    weight: Float[Any, " window"]  # 0 for padding
    seed: Int[Any, " window"]  # of its dropout, which so does not depend on the devices


def trajectory_arrays(video: Video, frames: Span, samples: int) -> Trajectories:
    boxes = sampled_boxes(video.tracklets, samples) / np.tile([video.width, video.height], 2)
    spans = np.array([each.span for each in video.tracklets], np.float32).reshape(-1, 2)
    aspect = np.full(len(spans), video.width / video.height, np.float32)
    return Trajectories(boxes.astype(np.float32), spans - frames[0], aspect)


def training_windows(
    clip: Clip, predicates: int, config: PairConfig, rng: np.random.Generator
) -> Windows:
    """Random pairs at random times. Half are of annotated objects, if some tracklets are none."""
    spans = np.array([each.span for each in clip.video.tracklets], int).reshape(-1, 2)
    first = np.maximum(spans[:, None, 0], spans[:, 0])
    shared = np.maximum(np.minimum(spans[:, None, 1], spans[:, 1]) - first, 0)
    np.fill_diagonal(shared, 0)
    is_object = clip.assigned.any(axis=0)
    annotated = shared * np.outer(is_object, is_object)
    chance = sum(each / max(each.sum(), 1) for each in (annotated, shared - annotated))
    count = config.windows_per_clip if shared.any() else 0
    chosen = np.searchsorted(np.cumsum(chance), rng.random(count) * np.sum(chance), side="right")
    subject, target = np.divmod(chosen, max(len(spans), 1))

    length = np.minimum(shared[subject, target], config.window)
    begin = first[subject, target] + rng.integers(shared[subject, target] - length + 1)
    labels = np.array(clip.labels, int).reshape(-1, 5)
    covered = np.minimum(labels[:, 4:], begin + length) - np.maximum(labels[:, 3:4], begin)
    is_pair = clip.assigned[labels[:, 0]][:, subject] & clip.assigned[labels[:, 2]][:, target]
    label, window = np.nonzero(is_pair & (covered > MIN_COVERAGE * length))
    truth = np.zeros((count, predicates), np.float32)
    truth[window, labels[label, 1]] = 1

    return Windows(
        np.stack([subject, target], axis=1).astype(np.int32),
        (np.stack([begin, begin + length], axis=1) - clip.frames[0]).astype(np.float32),
        truth,
        np.full(count, np.sqrt(annotated.sum() + config.window), np.float32),
        rng.integers(2**31, size=count, dtype=np.int32),
    )
