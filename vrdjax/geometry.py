"""Boxes, spans, IoU and vIoU.

A box is (x1, y1, x2, y2) in pixels. As in the official scorer, its sides are `max - min + 1`.
A span is a half-open range of frames, [begin, end).
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Boxes: TypeAlias = NDArray[np.floating[Any]]  # [..., 4]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
Span: TypeAlias = tuple[int, int]


def area(boxes: Boxes) -> Floats:
    sides = boxes[..., 2:].astype(np.float64) - boxes[..., :2] + 1
    return sides[..., 0] * sides[..., 1]


def intersection(first: Boxes, second: Boxes) -> Floats:
    far = np.minimum(first[..., 2:], second[..., 2:], dtype=np.float64)
    sides = np.maximum(far - np.maximum(first[..., :2], second[..., :2]) + 1, 0)
    return sides[..., 0] * sides[..., 1]


def iou(first: Boxes, second: Boxes) -> Floats:
    """Element-wise, with broadcasting."""
    shared = intersection(first, second)
    return shared / np.where(shared > 0, area(first) + area(second) - shared, 1)


def viou(first: Boxes, first_begin: int, second: Boxes, second_begin: int) -> float:
    """Summed intersection over summed union of two trajectories, each over its whole length."""
    begin = max(first_begin, second_begin)
    end = min(first_begin + len(first), second_begin + len(second))
    if begin >= end:
        return 0.0
    shared = intersection(
        first[begin - first_begin : end - first_begin],
        second[begin - second_begin : end - second_begin],
    ).sum()
    union = area(first).sum() + area(second).sum() - shared
    return float(shared / union) if union else 0.0


def is_inverted(boxes: Boxes) -> Mask:
    return (boxes[..., 2] < boxes[..., 0]) | (boxes[..., 3] < boxes[..., 1])


def overlap(first: Span, second: Span) -> Span | None:
    begin, end = max(first[0], second[0]), min(first[1], second[1])
    return (begin, end) if begin < end else None


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """The union of spans, as sorted spans that neither touch nor overlap."""
    merged: list[Span] = []
    for begin, end in sorted(spans):
        if merged and begin <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((begin, end))
    return merged


def evenly_spaced(length: int, count: int) -> Integers:
    """The index at the centre of each of `count` equal parts of `length` items."""
    return (2 * np.arange(count) + 1) * length // (2 * count)


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2
