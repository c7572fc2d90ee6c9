"""One pure, donated training step. The state is replicated, and the batch is sharded."""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jax.sharding import AbstractMesh, Mesh
from jaxtyping import Array

from vrdjax.backend import compiler_options
from vrdjax.training.distributed import by_example, replicated
from vrdjax.training.optimizer import make_optimizer
from vrdjax.training.state import SKIPPED, AbstractModel, TrainState, weights_of
from vrdjax.training.task import (
    Batch,
    Item,
    Module,
    Trainable,
    Weights,
)

Metrics = dict[str, Array]


class Gradients(NamedTuple):
    of_weights: Weights
    metrics: Metrics
    statistics: Weights  # the running means and variances of batch normalisation, updated


def gradients(
    task: Trainable[Module, Item, Batch],
    abstract: AbstractModel[Module],
    weights: Weights,
    batch: Batch,
) -> Gradients:
    """Of the loss on the whole batch, computed in `train.accumulate` parts."""
    scales, count = task.loss_scales(batch), task.config.train.accumulate

    def loss(learnt: Weights, part: Batch) -> tuple[Array, tuple[Metrics, Weights]]:
        model = abstract(weights | learnt)
        sums = task.loss_sums(model, part)
        terms = {name: scales[name] * sums[name] for name in scales}
        total = jnp.sum(jnp.stack(list(terms.values())))
        statistics = optax.tree.scale(1 / count, weights_of(model, nnx.BatchStat))
        return total, ({**sums, **terms, "loss": total}, statistics)

    def of_part(part: Batch) -> Gradients:
        grads, more = jax.grad(loss, has_aux=True)(abstract.learnt(weights), part)
        return Gradients(grads, *more)

    if count == 1:
        return of_part(batch)
    # A part takes every `count`-th example, so that none moves between devices.
    parts = jax.tree.map(lambda x: x.reshape(-1, count, *x.shape[1:]).swapaxes(0, 1), batch)
    shapes = jax.eval_shape(of_part, jax.tree.map(lambda x: x[0], parts))
    total, _ = jax.lax.scan(
        lambda total, part: (optax.tree.add(total, of_part(part)), None),
        jax.tree.map(jnp.zeros_like, shapes),
        parts,
    )
    return Gradients(*total)


def make_step(
    task: Trainable[Module, Item, Batch], abstract: AbstractModel[Module], mesh: Mesh | AbstractMesh
) -> jax.stages.Wrapped:
    """A jitted `(state, batch) -> (state, metrics)`."""
    optimizer = make_optimizer(task)

    def step(state: TrainState, batch: Batch) -> tuple[TrainState, Mapping[str, Array]]:
        with jax.sharding.use_abstract_mesh(mesh.abstract_mesh):
            grads, metrics, statistics = gradients(task, abstract, state.weights, batch)
        # Fused with the gradients' last operations, the update would not happen in place.
        grads = jax.lax.optimization_barrier(grads)
        learnt = abstract.learnt(state.weights)
        updates, moments = optimizer.update(grads, state.optimizer, learnt)
        changed = statistics | optax.apply_updates(learnt, updates)

        metrics["gradient_norm"] = optax.tree.norm(grads)
        is_finite = jnp.isfinite(metrics["loss"] + metrics["gradient_norm"])
        before = {name: state.weights[name] for name in changed}, state.optimizer
        changed, moments = optax.tree.where(is_finite, (changed, moments), before)
        metrics[SKIPPED] = ~is_finite
        counters = {name: total + metrics[name] for name, total in state.counters.items()}
        return TrainState(state.weights | changed, moments, counters), metrics | counters

    shardings = replicated(mesh), by_example(mesh)
    return jax.jit(
        step,
        in_shardings=shardings,
        out_shardings=replicated(mesh),
        donate_argnums=0,
        compiler_options=compiler_options(),
    )
