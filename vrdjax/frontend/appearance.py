"""What each detection looks like to a re-identification model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.structures import Detections

Embed: TypeAlias = Callable[[Sequence[Image.Image]], Floats]


def with_appearance(
    found: Iterable[Detections],
    images: Iterator[tuple[int, Image.Image]],
    embed: Embed,
    min_score: float,
) -> Iterator[Detections]:
    """Both are in order of frame. Only the detections that the tracker uses are looked at."""
    for detections in found:
        image = next((image for number, image in images if number == detections.frame), None)
        if image is None:
            raise InputError(
                f"the video ends before frame {detections.frame}, which has detections"
            )
        is_used = detections.scores >= min_score
        if not is_used.any():
            yield detections._replace(appearance=None)
            continue
        embeddings = embed([_cropped(image, box) for box in detections.boxes[is_used]])
        appearance = np.zeros((len(is_used), embeddings.shape[1]), np.float32)
        appearance[is_used] = embeddings
        yield detections._replace(appearance=appearance)


def _cropped(image: Image.Image, box: Floats) -> Image.Image:
    left, top, right, bottom = box.clip(0, np.tile(image.size, 2) - 1).round().astype(int).tolist()
    return image.crop((left, top, max(right, left) + 1, max(bottom, top) + 1))
