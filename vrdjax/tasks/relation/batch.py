"""Tracklets as arrays (section 3.1). Here alone, boxes and frames are fractions of the video."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import jax
import numpy as np
from jaxtyping import Bool, Float, Int, PyTree

from vrdjax.geometry import Floats, Span
from vrdjax.structures import Tracklet, Video, Vocabulary

Arrays = TypeVar("Arrays", bound=tuple[np.ndarray, ...])

MOTION_SCALE = 30.0  # brings a frame's movement to about the size of the coordinates beside it


class Tracklets(NamedTuple):
    """Of one video; a batch has one more axis in front."""

    spatial: Float[Any, "tracklet point 8"]  # box, and its change from frame to frame
    appearance: Float[Any, "tracklet point appearance"]  # 0 wide if the model uses none
    span: Float[Any, "tracklet 2"]
    category: Int[Any, " tracklet"]
    probabilities: Float[Any, "tracklet category"]
    score: Float[Any, " tracklet"]
    valid: Bool[Any, " tracklet"]


def tracklet_arrays(
    video: Video, frames: Span, vocabulary: Vocabulary, points: int, appearance_dim: int
) -> Tracklets:
    """Of a video whose tracklets all lie within `frames`."""
    tracklets = video.tracklets
    spans = np.array([each.span for each in tracklets], int).reshape(-1, 2)
    spatial = _spatial(tracklets, spans, points) / np.tile([video.width, video.height], 4)
    category = np.array([vocabulary.class_index[each.category] for each in tracklets], np.int32)
    if appearance_dim and tracklets:
        appearance = np.stack([each.appearance_at(points) for each in tracklets], dtype=np.float16)
    else:
        appearance = np.zeros((len(tracklets), points, appearance_dim), np.float16)
    return Tracklets(
        spatial.astype(np.float32),
        appearance,
        ((spans - frames[0]) / (frames[1] - frames[0])).astype(np.float32),
        category,
        class_probabilities(tracklets, vocabulary),
        np.array([each.score for each in tracklets], np.float32),
        np.ones(len(tracklets), bool),
    )


def sampled_boxes(tracklets: Sequence[Tracklet], count: int) -> Floats:
    """[tracklet, count, 4], interpolated at even times from each one's first frame to its last."""
    boxes = np.concatenate([*(each.boxes for each in tracklets), np.zeros((1, 4), np.float32)])
    lengths = np.array([len(each.boxes) for each in tracklets], int)[:, None]
    times = np.linspace(0, 1, count) * (lengths - 1)
    frames = times.astype(int)
    rows = np.cumsum(lengths)[:, None] - lengths + frames
    before, after = boxes.take(rows, axis=0), boxes.take(rows + 1, axis=0)
    sampled: Floats = before + (times - frames).astype(np.float32)[..., None] * (after - before)
    return sampled


def _spatial(tracklets: Sequence[Tracklet], spans: Floats, points: int) -> Floats:
    """For each of `points` equal parts of a tracklet: its middle box, and the mean of eq. 1."""
    sampled = sampled_boxes(tracklets, 2 * points + 1)  # edges and middles, in turn
    steps = np.maximum(spans[:, 1] - spans[:, 0] - 1, 1)
    motion = np.diff(sampled[:, ::2], axis=1) * (points / steps)[:, None, None]
    return np.concatenate([sampled[:, 1::2], motion * MOTION_SCALE], axis=-1)


def class_probabilities(tracklets: Sequence[Tracklet], vocabulary: Vocabulary) -> Floats:
    probabilities = np.zeros((len(tracklets), len(vocabulary.classes)), np.float32)
    for row, each in zip(probabilities, tracklets, strict=True):
        for name, value in (each.probabilities or {}).items():
            if known := vocabulary.class_named(name):
                row[vocabulary.class_index[known]] += value
        if not each.probabilities or not row.any():
            row[vocabulary.class_index[each.category]] = 1
    return probabilities


def stack_padded(examples: Sequence[Arrays], size: int) -> Arrays:
    """Stack each field, with its first axis padded with zeros to `size`."""
    fields = []
    for arrays in zip(*examples, strict=True):
        stacked = np.zeros((len(arrays), size, *arrays[0].shape[1:]), arrays[0].dtype)
        for row, array in zip(stacked, arrays, strict=True):
            row[: len(array)] = array
        fields.append(stacked)
    return type(examples[0])(*fields)


def for_each_video(function: Callable[..., PyTree], *batched: PyTree) -> PyTree:
    """`vmap`, but for one video: over an axis of 1, JAX 0.10's CPU sums are 70 times slower."""
    if jax.tree.leaves(batched)[0].shape[0] != 1:
        return jax.vmap(function)(*batched)
    return jax.tree.map(lambda x: x[None], function(*jax.tree.map(lambda x: x[0], batched)))
