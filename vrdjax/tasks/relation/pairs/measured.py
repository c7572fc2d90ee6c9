"""Plain geometry. People seldom label it, so its predicates are measured on the boxes."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from vrdjax.tasks.relation.pairs.features import SMALLEST_SIDE

APART = 0.5  # the offset between centres, in the two boxes' mean side, from which one is beside
LARGER, TALLER = 1.5, 1.2  # ratios of areas and of heights
GAIN = 12  # of the logit
MEASURED = "left", "right", "above", "below", "larger", "taller"


def measured_logits(boxes: Float[Array, "*window role time 4"]) -> dict[str, Array]:
    """The subject is the first role. Left and right are the camera's."""
    box = boxes.mean(axis=-2)
    centre = (box[..., :2] + box[..., 2:]) / 2
    size = jnp.maximum(box[..., 2:] - box[..., :2], SMALLEST_SIDE)
    x, y = jnp.moveaxis((centre[..., 0, :] - centre[..., 1, :]) / size.mean(axis=-2), -1, 0)
    wider, higher = jnp.moveaxis(jnp.log(size[..., 0, :] / size[..., 1, :]), -1, 0)
    sides = [each - APART for each in (-x, x, -y, y)]
    margins = *sides, wider + higher - np.log(LARGER), higher - np.log(TALLER)
    return {name: GAIN * jnp.tanh(each) for name, each in zip(MEASURED, margins, strict=True)}
