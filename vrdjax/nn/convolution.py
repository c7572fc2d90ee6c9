"""Convolution and pooling over pictures, padded as PyTorch pads them."""

import functools
import math

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.backend import backend
from vrdjax.nn.winograd import winograd

Features = Float[Array, "batch row column dim"]
NextFeatures = Float[Array, "batch next_row next_column outputs"]


def pointwise(
    x: Float[Array, "*place dim"],
    kernel: Float[Array, "dim outputs"],
    *_: object,
    preferred_element_type: DTypeLike | None = None,
    **__: object,
) -> Float[Array, "*place outputs"]:
    """`x @ kernel`, as one matrix: for more axes, XLA copies both operands of the gradient.

    It can be the `dot_general` of an `nnx.Linear`.
    """
    flat = jnp.dot(
        jax.lax.collapse(x, 0, -1), kernel, preferred_element_type=preferred_element_type
    )
    return flat.reshape(*x.shape[:-1], kernel.shape[-1])


def convolved(
    x: Features, kernel: Float[Array, "size size dim outputs"], stride: int, result: DTypeLike
) -> NextFeatures:
    """With operands of the kernel's type, and sums of the type `result`."""
    x = x.astype(kernel.dtype)
    if len(kernel) == 1:
        return pointwise(x[:, ::stride, ::stride], kernel[0, 0], preferred_element_type=result)
    if stride == 1 and _suits_winograd(x, kernel):
        return winograd(x, kernel)
    padding, axes = [(len(kernel) // 2,) * 2] * 2, ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(
        x, kernel, (stride, stride), padding, dimension_numbers=axes, preferred_element_type=result
    )


def _suits_winograd(x: Features, kernel: Array) -> bool:
    """Its transforms cost more than they save if there are few channels, or few places."""
    places, dim = math.prod(x.shape[:-1]), x.shape[-1]
    is_large = isinstance(places, int) and dim >= 64 and places >= 2 * dim
    is_alone = jax.device_count() == 1  # a sharded batch must stay in front
    is_exact = len(kernel) == 3 and x.dtype == "float32"
    return is_exact and is_large and is_alone and backend().uses_winograd


class Convolution(nnx.Module):
    def __init__(
        self, inputs: int, dim: int, size: int, stride: int = 1, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.stride, self.dtype = stride, dtype
        self.kernel = nnx.Param(nnx.initializers.he_normal()(rngs(), (size, size, inputs, dim)))

    def __call__(self, x: Features) -> NextFeatures:
        return convolved(x, self.kernel[...].astype(self.dtype), self.stride, self.dtype)


def max_pool(x: Features, size: int, stride: int) -> NextFeatures:
    """Over shifted slices, an axis at a time, which a CPU does faster than XLA's own windows."""
    margin = (size - 1) // 2
    x = jnp.pad(x, ((0, 0), (margin, margin), (margin, margin), (0, 0)), constant_values=-jnp.inf)
    for axis in (1, 2):
        count = x.shape[axis] - size + 1
        shifted = (jax.lax.slice_in_dim(x, k, k + count, stride, axis) for k in range(size))
        x = functools.reduce(jnp.maximum, shifted)
    return x


class GeM(nnx.Module):
    """Generalised mean pooling (Radenović et al., 2018): from the mean at 1 towards the maximum."""

    def __init__(self) -> None:
        self.power = nnx.Param(jnp.float32(3))

    def __call__(self, x: Float[Array, "... row column dim"]) -> Float[Array, "... dim"]:
        logs = jnp.log(jnp.maximum(x.astype(jnp.float32), 1e-6))
        return jnp.exp(self.power * logs).mean(axis=(-3, -2)) ** (1 / self.power[...])
