"""A fisheye camera: equidistant, with the four coefficients of OpenCV's `cv2.fisheye`."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float


class Camera(NamedTuple):
    """In pixels, of which the first has its centre at (0, 0)."""

    focal: Any  # (x, y)
    centre: Any  # (x, y)
    distortion: Any = (0.0, 0.0, 0.0, 0.0)

    def pixels(self, rays: Float[Array, "... 2"]) -> Float[Array, "... 2"]:
        """Where the rays through (x, y, 1) fall. Sampling there gives the rectified picture."""
        radius = jnp.sqrt((rays**2).sum(axis=-1, keepdims=True)).clip(1e-12)
        angle = jnp.arctan(radius)
        bent = angle * (1 + sum(k * angle ** (2 * n) for n, k in enumerate(self.distortion, 1)))
        return jnp.asarray(self.centre) + jnp.asarray(self.focal) * rays * bent / radius
