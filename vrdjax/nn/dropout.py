"""Dropout from an example's own seed, so that it does not depend on the number of devices."""

from collections.abc import Callable
from typing import TypeAlias

import jax
from flax import nnx
from jaxtyping import Array, Int

Dropout: TypeAlias = Callable[[Array, float], Array]


def dropout(seed: Int[Array, ""] | None) -> Dropout:
    """A function that draws a new mask at each call; or, with no seed, does nothing."""
    if seed is None:
        return lambda x, rate: x
    rngs = nnx.Rngs(jax.random.key(seed))
    return lambda x, rate: x * jax.random.bernoulli(rngs(), 1 - rate, x.shape) / (1 - rate)


def batch_dropout(x: Array, rate: float, seeds: Int[Array, " batch"] | None) -> Array:
    return jax.vmap(lambda row, seed: dropout(seed)(row, rate))(x, seeds)
