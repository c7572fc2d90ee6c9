"""Hungarian matching inside a jitted, sharded step."""

from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import PartitionSpec
from jaxtyping import Array, Bool, Float, Int
from numpy.typing import ArrayLike

from vrdjax.geometry import Integers

Matcher = Literal["host", "device"]

WORST_COST = 1e6


def match(
    cost: Float[Array, "batch target query"],
    valid: Bool[Array, "batch target"],
    matcher: Matcher = "host",
) -> Int[Array, "batch target"]:
    """A distinct query for each valid target, at the least total cost; -1 for the others."""
    cost = jnp.nan_to_num(jax.lax.stop_gradient(cost), nan=WORST_COST).clip(-WORST_COST, WORST_COST)
    solve = _on_host if matcher == "host" else jax.vmap(_on_device)
    mesh = jax.sharding.get_abstract_mesh()
    if not mesh.empty:  # outside `shard_map`, a callback would gather every shard to one host
        shards = PartitionSpec(mesh.axis_names)
        solve = jax.shard_map(solve, in_specs=shards, out_specs=shards, check_vma=False)
    return solve(cost, valid)


def _on_host(cost: Array, valid: Array) -> Array:
    from scipy.optimize import linear_sum_assignment  # slow to import, and inference needs none

    def solve(costs: ArrayLike, valids: ArrayLike) -> Integers:
        costs, valids = np.asarray(costs), np.asarray(valids)
        queries = np.full(valids.shape, -1, np.int32)
        for row, each, is_valid in zip(queries, costs, valids, strict=True):
            row[is_valid] = linear_sum_assignment(each[is_valid])[1]
        return queries

    queries: Array = jax.pure_callback(
        solve, jax.ShapeDtypeStruct(valid.shape, jnp.int32), cost, valid
    )
    return queries


def _on_device(cost: Array, valid: Array) -> Array:
    import optax  # slow to import, and inference needs none

    targets, queries = optax.assignment.hungarian_algorithm(jnp.where(valid[:, None], cost, 0))
    return jnp.where(valid, jnp.zeros(len(valid), jnp.int32).at[targets].set(queries), -1)
