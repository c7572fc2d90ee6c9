"""The two-layer perceptron that the paper uses everywhere."""

import jax
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float


class MLP(nnx.Module):
    def __init__(
        self, inputs: int, hidden: int, outputs: int, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.first = nnx.Linear(inputs, hidden, dtype=dtype, rngs=rngs)
        self.second = nnx.Linear(hidden, outputs, dtype=dtype, rngs=rngs)

    def __call__(self, x: Float[Array, "... inputs"]) -> Float[Array, "... outputs"]:
        return self.second(jax.nn.relu(self.first(x)))
