"""The geometry of two boxes through a window of time, as 81 numbers.

| Group | Count | |
| --- | --- | --- |
| `layout`, its mean | 27 | Where each box is, and how they lie relative to each other |
| `layout`, its change | 27 | |
| `motion` | 11 | Each one's velocity; whether they close in; whether they go the same way |
| `tremble` | 8 | How far each side strays from a straight path, as walking legs make it |
| `cut_off` | 8 | Whether each side touches the edge of the frame |

Boxes are in fractions of the frame, the subject's first. Each gain brings its feature to about
unit size, and `arcsinh` tames the tail of one that has no bound.
"""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

SAMPLES = 8  # boxes of each object in a window
FEATURE_DIM = 81
TIME = np.linspace(-0.5, 0.5, SAMPLES, dtype=np.float32)

SMALLEST_SIDE = 1e-3
USUAL_LOG_SIDE = -1.3
EDGE = 0.01  # of the frame, within which a side counts as cut off
# Gains
PLACE, OFFSET, SIDES, COVER, CHANGE = 4, 2, 3, 2, 6
VELOCITY, APPROACH, ALIGNMENT = 10, 30, 300
# Added before a logarithm, below which differences are noise
LEAST_DISTANCE, LEAST_SPEED, LEAST_TREMBLE = 0.2, 0.01, 0.003

Pair = Float[Array, "role time 4"]


def pair_features(boxes: Pair, aspect: Float[Array, ""]) -> Float[Array, " feature"]:
    over_time = layout(boxes, aspect)
    groups = [
        over_time.mean(axis=0),
        jnp.arcsinh(CHANGE * _change(over_time)),
        motion(boxes),
        tremble(boxes),
        cut_off(boxes),
    ]
    return jnp.concatenate([each.ravel() for each in groups])


def layout(boxes: Pair, aspect: Float[Array, ""]) -> Float[Array, "time 27"]:
    centre, size = _centre_and_size(boxes)
    log_size, mean_size, offset = jnp.log(size), size.mean(axis=0), centre[0] - centre[1]
    distance = jnp.linalg.norm(offset / mean_size, axis=-1, keepdims=True)
    shared_sides = jnp.maximum(boxes[..., 2:].min(axis=0) - boxes[..., :2].max(axis=0), 0)
    relative = [
        PLACE * offset,
        jnp.arcsinh(OFFSET * offset / mean_size),
        jnp.log(distance + LEAST_DISTANCE),
        jnp.arcsinh(SIDES * (boxes[0] - boxes[1]) / jnp.tile(mean_size, 2)),
        log_size[0] - log_size[1],
        COVER * (shared_sides.prod(axis=-1) / size.prod(axis=-1)).T,
    ]
    shape = log_size[..., :1] - log_size[..., 1:] + jnp.log(aspect)
    own = jnp.concatenate([PLACE * (boxes - 0.5), log_size - USUAL_LOG_SIDE, shape], axis=-1)
    return jnp.concatenate([*relative, *own], axis=-1)


def motion(boxes: Pair) -> Float[Array, "11"]:
    centre, size = _centre_and_size(boxes)
    velocity, offset = _change(centre), (centre[0] - centre[1]).mean(axis=0)
    in_own_sizes = velocity / size.mean(axis=1)
    direction = offset / (jnp.linalg.norm(offset) + SMALLEST_SIDE)
    parts = [
        jnp.arcsinh(VELOCITY * in_own_sizes),
        1 + jnp.log(jnp.abs(in_own_sizes) + LEAST_SPEED) / 2,
        jnp.arcsinh(APPROACH * (velocity * direction).sum(axis=-1)),
        jnp.arcsinh(ALIGNMENT * velocity.prod(axis=0).sum()),
    ]
    return jnp.concatenate([each.ravel() for each in parts])


def tremble(boxes: Pair) -> Float[Array, "role 4"]:
    size = _centre_and_size(boxes)[1].mean(axis=1)
    straight = boxes.mean(axis=1, keepdims=True) + _change(boxes)[:, None] * TIME[:, None]
    return 4 + jnp.log(jnp.abs(boxes - straight).mean(axis=1) / jnp.tile(size, 2) + LEAST_TREMBLE)


def cut_off(boxes: Pair) -> Float[Array, "role 4"]:
    return (jnp.abs(boxes - 0.5) > 0.5 - EDGE).mean(axis=1)


def _centre_and_size(boxes: Pair) -> tuple[Array, Array]:
    near, far = boxes[..., :2], boxes[..., 2:]
    return (near + far) / 2, jnp.maximum(far - near, SMALLEST_SIDE)


def _change(values: Float[Array, "*role time dim"]) -> Float[Array, "*role dim"]:
    """Across the window, along the line that fits best."""
    return (values * (TIME / (TIME**2).sum())[:, None]).sum(axis=-2)
