"""Detections in COCO's results form, where each image is a frame."""

import msgspec
import numpy as np

from vrdjax.io.json_files import decode
from vrdjax.progress import note
from vrdjax.tracks.checks import Box
from vrdjax.tracks.class_lists import COCO_CLASSES
from vrdjax.tracks.rows import UNTRACKED, Rows, checked_rows, corners


class _Result(msgspec.Struct, gc=False):
    image_id: float
    category_id: int
    bbox: Box
    score: float = 1.0


def coco_rows(text: bytes, category: str | None) -> Rows:
    results = decode(text, list[_Result])
    numbers = np.reshape([(r.image_id, UNTRACKED, *r.bbox, r.score) for r in results], (-1, 7))
    numbers[:, 2:6] = corners(numbers[:, 2:6])
    first = 0 if (numbers[:, 0] == 0).any() else 1
    note(f"taking image_id {first} as the first frame")
    names = [category or _name(each.category_id) for each in results]
    return checked_rows(numbers, names, range(len(results)), "entry", first)


def _name(number: int) -> str:
    return COCO_CLASSES[number - 1] if 1 <= number <= len(COCO_CLASSES) else f"class {number}"
