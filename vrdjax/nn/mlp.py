"""The two-layer perceptron that the paper uses everywhere."""

from collections.abc import Callable

import jax
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float


def gelu(x: Array) -> Array:
    """The exact form, which pretrained models use."""
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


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
