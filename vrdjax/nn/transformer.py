"""The blocks of the standard, post-norm Transformer, and stacks of layers to scan over."""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from vrdjax.backend import backend
from vrdjax.nn.mlp import MLP

Layer = TypeVar("Layer", bound=nnx.Module)
Carry = TypeVar("Carry")
Output = TypeVar("Output")

MASKED = -1e9  # finite, so that a row with nothing valid gives no NaN


def stacked(make: Callable[[nnx.Rngs], Layer], count: int, rngs: nnx.Rngs) -> Layer:
    """`count` layers as one whose weights have a leading axis, for `scan` or `vmap`."""
    return jax.vmap(lambda key: make(nnx.Rngs(key)))(jax.random.split(rngs(), count))


def through_layers(
    apply: Callable[[Carry, Layer], tuple[Carry, Output]], first: Carry, layers: Layer
) -> tuple[Carry, Output]:
    return jax.lax.scan(apply, first, layers, unroll=backend().unrolls_layers)


class SelfAttention(nnx.Module):
    def __init__(self, dim: int, heads: int, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.heads = heads
        self.query_key = nnx.Linear(dim, 2 * dim, dtype=dtype, rngs=rngs)
        self.value = nnx.Linear(dim, dim, dtype=dtype, rngs=rngs)
        self.output = nnx.Linear(dim, dim, dtype=dtype, rngs=rngs)

    def __call__(
        self,
        x: Float[Array, "token dim"],
        position: Float[Array, "token dim"] | float = 0.0,
        valid: Bool[Array, " token"] | None = None,
        first: int | None = None,
    ) -> Float[Array, "kept dim"]:
        """The outputs for all the tokens, or for the `first` few."""
        by_head = (x.shape[0], self.heads, -1)
        queries, keys = (y.reshape(by_head) for y in jnp.split(self.query_key(x + position), 2, -1))
        queries = queries[:first]
        scores = jnp.einsum("qhd,khd->hqk", queries * queries.shape[-1] ** -0.5, keys)
        if valid is not None:
            scores = jnp.where(valid, scores, MASKED)
        weights = jax.nn.softmax(scores.astype(jnp.float32)).astype(scores.dtype)
        mixed = jnp.einsum("hqk,khd->qhd", weights, self.value(x).reshape(by_head))
        return self.output(jax.lax.collapse(mixed, 1))


class EncoderLayer(nnx.Module):
    def __init__(
        self,
        dim: int,
        hidden: int,
        heads: int,
        *,
        activation: Callable[[Array], Array] = jax.nn.relu,
        epsilon: float = 1e-6,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.attention = SelfAttention(dim, heads, dtype=dtype, rngs=rngs)
        self.attention_norm = nnx.LayerNorm(dim, epsilon=epsilon, dtype=dtype, rngs=rngs)
        self.feed_forward = MLP(dim, hidden, dim, activation=activation, dtype=dtype, rngs=rngs)
        self.feed_forward_norm = nnx.LayerNorm(dim, epsilon=epsilon, dtype=dtype, rngs=rngs)

    def __call__(
        self,
        x: Float[Array, "token dim"],
        valid: Bool[Array, " token"] | None = None,
        first: int | None = None,
    ) -> Float[Array, "kept dim"]:
        x = self.attention_norm(x[:first] + self.attention(x, valid=valid, first=first))
        return self.feed_forward_norm(x + self.feed_forward(x))
