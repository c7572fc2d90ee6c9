"""Batch normalisation. Under a sharded jit, its statistics are those of the global batch."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

EPSILON = 1e-5
MOMENTUM = 0.9


class BatchNorm(nnx.Module):
    """Over the last axis. The first `by_instance` channels use each example's own statistics."""

    def __init__(self, dim: int, *, use_bias: bool = True, by_instance: int = 0) -> None:
        self.by_instance = by_instance
        self.scale = nnx.Param(jnp.ones(dim))
        self.bias = nnx.Param(jnp.zeros(dim)) if use_bias else None
        self.mean, self.variance = nnx.BatchStat(jnp.zeros(dim)), nnx.BatchStat(jnp.ones(dim))

    def __call__(self, x: Float[Array, "batch ... dim"], training: bool) -> Array:
        mean, variance = self.mean[...], self.variance[...]
        if training:
            mean, variance = _moments(x, tuple(range(x.ndim - 1)))
            self.mean[...] = MOMENTUM * self.mean[...] + (1 - MOMENTUM) * mean.ravel()
            self.variance[...] = MOMENTUM * self.variance[...] + (1 - MOMENTUM) * variance.ravel()
        if self.by_instance:
            is_own = jnp.arange(x.shape[-1]) < self.by_instance
            own_mean, own_variance = _moments(x, tuple(range(1, x.ndim - 1)))
            mean = jnp.where(is_own, own_mean, mean)
            variance = jnp.where(is_own, own_variance, variance)
        factor = self.scale * jax.lax.rsqrt(variance + EPSILON)
        shift = (0 if self.bias is None else self.bias[...]) - mean * factor
        return (x * factor + shift).astype(x.dtype)


def _moments(x: Array, axes: tuple[int, ...]) -> tuple[Array, Array]:
    x = x.astype(jnp.float32)
    mean = x.mean(axes, keepdims=True)
    return mean, jnp.maximum((x * x).mean(axes, keepdims=True) - mean**2, 0)
