"""One pure, donated training step. The state is replicated, and the batch is sharded."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.sharding import AbstractMesh, Mesh
from jaxtyping import Array

from vrdjax.training.distributed import by_example, replicated
from vrdjax.training.optimizer import make_optimizer
from vrdjax.training.state import SKIPPED, Skeleton, TrainState
from vrdjax.training.task import Arrays, Task, Weights

Metrics = dict[str, Array]


def gradients(
    task: Task, skeleton: Skeleton, weights: Weights, batch: Arrays
) -> tuple[Weights, Metrics]:
    """Of the loss on the whole batch, computed in `train.accumulate` parts."""
    scales = task.loss_scales(batch)

    def loss(weights: Weights, part: Arrays) -> tuple[Array, Metrics]:
        sums = task.loss_sums(skeleton(weights), part)
        terms = {name: scales[name] * sums[name] for name in scales}
        total = jnp.sum(jnp.stack(list(terms.values())))
        return total, {**sums, **terms, "loss": total}

    def of_part(part: Arrays) -> tuple[Weights, Metrics]:
        result: tuple[Weights, Metrics] = jax.grad(loss, has_aux=True)(weights, part)
        return result

    count = task.config.train.accumulate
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
    result: tuple[Weights, Metrics] = total
    return result


def make_step(task: Task, skeleton: Skeleton, mesh: Mesh | AbstractMesh) -> Any:
    """A jitted `(state, batch) -> (state, metrics)`."""
    optimizer = make_optimizer(task.config.train)

    def step(state: TrainState, batch: Arrays) -> tuple[TrainState, Mapping[str, Array]]:
        with jax.sharding.use_abstract_mesh(mesh.abstract_mesh):
            grads, metrics = gradients(task, skeleton, state.weights, batch)
        updates, moments = optimizer.update(grads, state.optimizer, state.weights)
        updated = optax.apply_updates(state.weights, updates), moments

        metrics["gradient_norm"] = optax.tree.norm(grads)
        is_finite = jnp.isfinite(metrics["loss"] + metrics["gradient_norm"])
        weights, moments = optax.tree.where(is_finite, updated, (state.weights, state.optimizer))
        metrics[SKIPPED] = ~is_finite
        counters = {name: total + metrics[name] for name, total in state.counters.items()}
        return TrainState(weights, moments, counters), metrics | counters

    shardings = replicated(mesh), by_example(mesh)
    return jax.jit(step, in_shardings=shardings, out_shardings=replicated(mesh), donate_argnums=0)
