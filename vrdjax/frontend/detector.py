"""An object detector, whichever library runs it: from pictures to boxes with their classes."""

import functools
import importlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.structures import Detections

USUAL_SHORT_SIDE = 480
LEAST_PROBABILITY = 0.01  # of a class that is worth keeping
# Each module's `load` gives a `Network`, or None if the model is not of its kind.
LOADERS = "vrdjax.frontend.flax_detector", "vrdjax.frontend.torch_detector"


class Queries(NamedTuple):
    """Of one picture."""

    boxes: Floats  # [query, 4]: centre and size, in fractions of the picture
    probabilities: Floats  # [query, class]
    states: Floats  # [query, dim], which serve as appearance features


class Network(Protocol):
    batch_size: int
    classes: Sequence[str]

    def __call__(self, images: Sequence[Image.Image]) -> list[Queries]: ...


class Detector:
    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, frames: Iterable[tuple[int, Image.Image]]) -> Iterator[Detections]:
        frames = iter(frames)
        while batch := list(itertools.islice(frames, self.network.batch_size)):
            found = self.network([image for _, image in batch])
            for (number, image), queries in zip(batch, found, strict=True):
                yield self._detections(number, image.size, queries)

    def _detections(self, frame: int, size: tuple[int, int], queries: Queries) -> Detections:
        (boxes, probabilities, states), classes = queries, self.network.classes
        centre, half = boxes[:, :2], boxes[:, 2:] / 2
        corners = np.hstack([centre - half, centre + half]).clip(0, 1) * np.tile(size, 2)
        likely = [
            {classes[k]: float(row[k]) for k in np.flatnonzero(row > LEAST_PROBABILITY).tolist()}
            for row in probabilities
        ]
        names = [classes[k] for k in probabilities.argmax(axis=1).tolist()]
        return Detections(frame, corners, probabilities.max(axis=1), names, states, likely)


@functools.lru_cache(1)
def load_detector(name: str, short_side: int | None = None) -> Detector:
    for loader in LOADERS:
        if network := importlib.import_module(loader).load(name, short_side):
            return Detector(network)
    raise InputError(f"{name} is not an object detector")


def fitted(size: tuple[int, int], short_side: int | None) -> tuple[int, int]:
    """With this short side, unless the long one would then be over twice that."""
    short_side = short_side or USUAL_SHORT_SIDE
    scale = min(short_side / min(size), 2 * short_side / max(size))
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
