"""Convolution and pooling over pictures, padded as PyTorch pads them."""

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

Features = Float[Array, "batch row column dim"]


class Convolution(nnx.Module):
    def __init__(
        self, inputs: int, dim: int, size: int, stride: int = 1, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.stride, self.dtype = stride, dtype
        self.kernel = nnx.Param(nnx.initializers.he_normal()(rngs(), (size, size, inputs, dim)))

    def __call__(self, x: Features) -> Features:
        x, kernel, step = x.astype(self.dtype), self.kernel[...].astype(self.dtype), self.stride
        if len(kernel) == 1:
            return x[:, ::step, ::step] @ kernel[0, 0]
        padding = [(len(kernel) // 2,) * 2] * 2
        return jax.lax.conv_general_dilated(
            x, kernel, (step, step), padding, dimension_numbers=("NHWC", "HWIO", "NHWC")
        )


def max_pool(x: Features, size: int, stride: int) -> Features:
    pooled: Features = nnx.max_pool(x, (size, size), (stride, stride), [((size - 1) // 2,) * 2] * 2)
    return pooled


class GeM(nnx.Module):
    """Generalised mean pooling (Radenović et al., 2018): from the mean at 1 towards the maximum."""

    def __init__(self) -> None:
        self.power = nnx.Param(jnp.float32(3))

    def __call__(self, x: Float[Array, "... row column dim"]) -> Float[Array, "... dim"]:
        logs = jnp.log(jnp.maximum(x.astype(jnp.float32), 1e-6))
        return jnp.exp(self.power * logs).mean(axis=(-3, -2)) ** (1 / self.power[...])
