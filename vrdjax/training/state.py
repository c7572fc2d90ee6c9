"""A model's weights as named arrays, and the state that training carries from step to step."""

from typing import Generic, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx, traverse_util
from jax.typing import DTypeLike
from jaxtyping import PyTree

from vrdjax.backend import backend
from vrdjax.training.config import Config
from vrdjax.training.task import (
    Batch,
    Buildable,
    Item,
    Module,
    Trainable,
    Weights,
)

SKIPPED = "skipped_steps"


class TrainState(NamedTuple):
    weights: Weights
    optimizer: PyTree
    counters: dict[str, PyTree]  # totals over the run


def compute_dtype(config: Config) -> DTypeLike:
    return jnp.dtype(backend().dtype if config.dtype == "auto" else config.dtype)


def weights_of(model: nnx.Module, kind: type[nnx.Variable] = nnx.Variable) -> Weights:
    variables = nnx.to_flat_state(nnx.state(model, kind))
    return {"/".join(map(str, path)): variable.get_value() for path, variable in variables}


class AbstractModel(Generic[Module]):
    """A task's model without its weights."""

    def __init__(self, task: Buildable[Module]) -> None:
        model = jax.eval_shape(lambda: task.build_model(nnx.Rngs(0)))
        self.graph = nnx.graphdef(model)
        self.shapes = weights_of(model)
        self.multipliers = {
            name: task.rate_multiplier(name) for name in weights_of(model, nnx.Param)
        }

    def __call__(self, weights: Weights) -> Module:
        by_path = {
            tuple(int(key) if key.isdigit() else key for key in name.split("/")): array
            for name, array in weights.items()
        }
        model: Module = nnx.merge(self.graph, traverse_util.unflatten_dict(by_path))
        return model

    def learnt(self, weights: Weights) -> Weights:
        """Those with a gradient: neither frozen weights nor a normalisation's statistics."""
        return {name: weights[name] for name, each in self.multipliers.items() if each.factor}


def random_weights(task: Buildable[Module]) -> Weights:
    """Drawn on the CPU, so that a seed means the same weights on any hardware."""

    def draw(seed: jax.Array) -> Weights:
        return weights_of(task.build_model(nnx.Rngs(jax.random.key(seed, impl="unsafe_rbg"))))

    with jax.default_device(jax.local_devices(backend="cpu")[0]):
        weights: Weights = jax.device_get(jax.jit(draw)(task.config.seed))
    return weights


def blank_state(
    task: Trainable[Module, Item, Batch], abstract: AbstractModel[Module]
) -> TrainState:
    """All zeros, on the host. Adam starts from zeros too."""
    from vrdjax.training.optimizer import make_optimizer  # optax is slow to import

    optimizer = jax.eval_shape(make_optimizer(task).init, abstract.learnt(abstract.shapes))
    counters = dict.fromkeys([SKIPPED, *task.counters], jax.ShapeDtypeStruct((), np.int32))
    shapes = TrainState(abstract.shapes, optimizer, counters)
    state: TrainState = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shapes)
    return state
