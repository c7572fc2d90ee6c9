"""Sampling and augmenting one picture, or one clip's frames alike, on the device.

Pixels are from 0 to 1.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray, Real

Pictures = Float[Array, "... height width 3"]

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def square_grid(size: int) -> Float[np.ndarray, "size size 2"]:
    """The (x, y) of each pixel's centre, in a picture that reaches from -1 to 1."""
    steps = (2 * np.arange(size, dtype=np.float32) + 1) / size - 1
    return np.stack(np.meshgrid(steps, steps), axis=-1)


def sampled(
    pictures: Real[Array, "*frame height width 3"], points: Float[Array, "row column 2"]
) -> Float[Array, "*frame row column 3"]:
    """Bilinearly at each (x, y), and black outside."""
    height, width = pictures.shape[-3:-1]
    flat = jax.lax.collapse(pictures, pictures.ndim - 3, pictures.ndim - 1)

    def corner(offset: tuple[int, int]) -> Array:
        nearby = jnp.floor(points) + np.array(offset, np.float32)
        is_inside = (nearby >= 0) & (nearby < np.array([width, height]))
        weight = ((1 - jnp.abs(points - nearby)) * is_inside).prod(axis=-1, keepdims=True)
        x, y = jnp.unstack(nearby.astype(jnp.int32), axis=-1)
        return weight * jnp.take(flat, y * width + x, axis=-2, mode="clip")

    return corner((0, 0)) + corner((1, 0)) + corner((0, 1)) + corner((1, 1))


def shifted(key: PRNGKeyArray, picture: Float[Array, "height width 3"], pad: int) -> Pictures:
    """Padded with black, and cropped at random to the size it had."""
    padded = jnp.pad(picture, [(pad, pad), (pad, pad), (0, 0)])
    top, left = jax.random.randint(key, (2,), 0, 2 * pad + 1)
    return jax.lax.dynamic_slice(padded, (top, left, 0), picture.shape)


def mirrored(key: PRNGKeyArray, pictures: Pictures, probability: float) -> Pictures:
    return jnp.where(jax.random.bernoulli(key, probability), pictures[..., ::-1, :], pictures)


def colour_jittered(
    key: PRNGKeyArray, pictures: Pictures, strength: float, tint: float = 0.0
) -> Pictures:
    """Brightness, contrast and saturation change by up to `strength`; each colour, by `tint`."""
    change = jax.random.uniform(key, (6,), minval=-1)
    brightness, contrast, saturation = 1 + strength * change[:3]
    pictures = pictures * brightness * (1 + tint * change[3:])
    grey = (pictures * LUMA).sum(axis=-1, keepdims=True)
    pictures = grey + saturation * (pictures - grey)
    return (grey.mean() + contrast * (pictures - grey.mean())).clip(0, 1)


def erased(key: PRNGKeyArray, pictures: Pictures, probability: float) -> Pictures:
    """Random erasing (Zhong et al., 2020): a box of 2% to a third of the area turns grey."""
    luck, area, aspect, y, x = jax.random.uniform(key, (5,))
    height, width = pictures.shape[-3:-1]
    area, aspect = height * width * (0.02 + 0.31 * area), 3.3 ** (2 * aspect - 1)

    def inside(length: int, side: Array, place: Array) -> Array:
        offset = jnp.arange(length) - place * jnp.maximum(length - side, 0)
        return (offset >= 0) & (offset < side)

    box = inside(height, jnp.sqrt(area * aspect), y)[:, None] & inside(
        width, jnp.sqrt(area / aspect), x
    )
    return jnp.where((box & (luck < probability))[..., None], 0.5, pictures)
