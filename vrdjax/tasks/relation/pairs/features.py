"""The geometry of two boxes through a window: where, how they move, and how they tremble."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

SAMPLES = 8  # boxes of each object in a window
FEATURE_DIM = 81

_TIME = np.linspace(-0.5, 0.5, SAMPLES, dtype=np.float32)


def window_boxes(
    boxes: Float[Array, "tracklet sample 4"],
    tracklet: Int[Array, ""],
    span: Float[Array, "2"],
    window: Float[Array, "2"],
) -> Float[Array, "time 4"]:
    """One tracklet's, from the window's first frame to its last."""
    frames = window[0] + (_TIME + 0.5) * (window[1] - window[0] - 1)
    last = boxes.shape[1] - 1
    place = ((frames - span[0]) / jnp.maximum(span[1] - span[0] - 1, 1)).clip(0, 1) * last
    before = jnp.minimum(place.astype(int), last - 1)
    first, second = boxes[tracklet, before], boxes[tracklet, before + 1]
    return first + (place - before)[:, None] * (second - first)


def pair_features(boxes: Float[Array, "role time 4"], aspect: Float[Array, ""]) -> Array:
    """The constants bring each feature to about unit size."""
    near, far = boxes[..., :2], boxes[..., 2:]
    centre, size = (near + far) / 2, jnp.maximum(far - near, 1e-3)
    log_size, unit, offset = jnp.log(size), size.mean(axis=0), centre[0] - centre[1]
    shared = jnp.maximum(far.min(axis=0) - near.max(axis=0), 0).prod(axis=-1)
    shape = log_size[..., :1] - log_size[..., 1:] + jnp.log(aspect)
    state = jnp.concatenate(
        [
            4 * offset,
            jnp.arcsinh(2 * offset / unit),
            jnp.log(jnp.linalg.norm(offset / unit, axis=-1, keepdims=True) + 0.2),
            jnp.arcsinh(3 * (boxes[0] - boxes[1]) / jnp.tile(unit, 2)),
            log_size[0] - log_size[1],
            2 * (shared / size.prod(axis=-1)).T,
            *jnp.concatenate([4 * boxes - 2, log_size + 1.3, shape], axis=-1),
        ],
        axis=-1,
    )

    velocity, own_size = _change(centre), size.mean(axis=1)
    direction = offset.mean(axis=0) / (jnp.linalg.norm(offset.mean(axis=0)) + 1e-3)
    straight = boxes.mean(axis=1, keepdims=True) + _change(boxes)[:, None] * _TIME[:, None]
    tremble = jnp.abs(boxes - straight).mean(axis=1) / jnp.tile(own_size, 2)
    features = [
        state.mean(axis=0),
        jnp.arcsinh(6 * _change(state)),
        jnp.arcsinh(10 * velocity / own_size),
        jnp.log(jnp.abs(velocity / own_size) + 0.01) / 2 + 1,
        jnp.arcsinh(30 * (velocity * direction).sum(axis=-1)),  # toward or away
        jnp.arcsinh(300 * velocity.prod(axis=0).sum()),  # together or apart
        jnp.log(tremble + 0.003) + 4,
        (jnp.abs(boxes - 0.5) > 0.49).mean(axis=1),  # cut by the frame's edge
    ]
    return jnp.concatenate([each.ravel() for each in features])


def _change(values: Float[Array, "... time dim"]) -> Float[Array, "... dim"]:
    """Across the window, along the line that fits best."""
    return (values * (_TIME / (_TIME**2).sum())[:, None]).sum(axis=-2)
