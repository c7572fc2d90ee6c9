"""The two-layer perceptron that the paper uses everywhere."""

import functools
from collections.abc import Callable

import jax
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

gelu = functools.partial(jax.nn.gelu, approximate=False)  # the form that pretrained models use


class MLP(nnx.Module):
    def __init__(
        self,
        inputs: int,
        hidden: int,
        outputs: int,
        *,
        activation: Callable[[Array], Array] = jax.nn.relu,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.activation = activation
        self.first = nnx.Linear(inputs, hidden, dtype=dtype, rngs=rngs)
        self.second = nnx.Linear(hidden, outputs, dtype=dtype, rngs=rngs)

    def __call__(self, x: Float[Array, "... inputs"]) -> Float[Array, "... outputs"]:
        return self.second(self.activation(self.first(x)))
