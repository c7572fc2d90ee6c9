"""One-dimensional RoI pooling of many regions of one short sequence.

A sequence of a few dozen points has few distinct windows for each bin. `tabulate` pools each of
them once, and `read` looks up every region's bins. Reading is linear, so a linear layer that
follows the pooling can be applied to the tables instead of to every region.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from vrdjax.backend import backend
from vrdjax.geometry import Integers

Index = TypeVar("Index", Array, Integers)
Tables: TypeAlias = Sequence[Float[Array, "_window dim"]]  # one a bin, each of its own length
Bins: TypeAlias = list[Float[Array, "region dim"]]

ROUNDING = 1e-3  # of a point: an edge this near to a boundary is on it, on any hardware


def _bin_edges(start: Index, stop: Index, bins: int) -> tuple[Index, Index]:
    """Fast R-CNN's bins of the points [start, stop): starts round down, and stops up."""
    number, length = np.arange(bins), (stop - start)[..., None]
    first = start[..., None]
    return first + number * length // bins, first + ((number + 1) * length + bins - 1) // bins


def max_pool(features: Float[Array, "point dim"], bins: int) -> Float[Array, "bin dim"]:
    """Pool a whole sequence."""
    if len(features) % bins == 0:
        return features.reshape(bins, -1, features.shape[-1]).max(axis=1)
    edges = zip(*_bin_edges(np.array(0), np.array(len(features)), bins), strict=True)
    return jnp.stack([features[start:stop].max(axis=0) for start, stop in edges])


def _take_rows(table: Float[Array, "row dim"], rows: Int[Array, " n"]) -> Float[Array, "n dim"]:
    """`table[rows]`, with zeros for a row past the end."""
    count = len(table)

    def take(table: Array, rows: Array) -> Array:
        return table.at[rows].get(mode="fill", fill_value=0)

    def backward(rows: Array, gradient: Array) -> tuple[Array, None]:
        # An accelerator's scatter is slow, and adds in no fixed order.
        return jax.nn.one_hot(rows, count, axis=0, dtype=gradient.dtype) @ gradient, None

    if backend().has_fast_scatter:
        return take(table, rows)
    by_product = jax.custom_vjp(take)
    by_product.defvjp(lambda table, rows: (take(table, rows), rows), backward)
    return by_product(table, rows)


def _table(parts: Sequence[Float[Array, "_ dim"]]) -> Float[Array, "window dim"]:
    """The parts, one below another; on a GPU, with rows of zeros to spare."""
    spare = -sum(map(len, parts)) % backend().row_multiple
    return jnp.concatenate([*parts, jnp.zeros_like(parts[0], shape=(spare, parts[0].shape[1]))])


@functools.cache
def _windows(points: int, bins: int) -> tuple[list[dict[int, slice]], Integers]:
    """Where each bin's windows of each length start, and the table rows of [start, stop, bin]."""
    regions = np.triu_indices(points + 1, k=1)
    windows, rows = [], np.full((points + 1, points + 1, bins), points**2, np.int32)
    for number, (start, stop) in enumerate(np.transpose(_bin_edges(*regions, bins), (2, 0, 1))):
        starts, row, taken = {}, np.empty_like(start), 0
        for length in np.unique(stop - start).tolist():
            these = stop - start == length
            first, last = start[these].min(), start[these].max()
            starts[length], row[these] = slice(first, last + 1), taken + start[these] - first
            taken += last + 1 - first
        windows.append(starts)
        rows[(*regions, number)] = row
    return windows, rows


@dataclass(frozen=True)
class MaxPool:
    points: int
    bins: int

    def tabulate(self, features: Float[Array, "point dim"]) -> Tables:
        windows, _ = _windows(self.points, self.bins)
        maxima = {1: features}  # of the window of each length that starts at each point
        for length in range(1, max(map(max, windows))):
            maxima[length + 1] = jnp.maximum(maxima[length][:-1], features[length:])
        return [_table([maxima[length][each[length]] for length in each]) for each in windows]

    def read(self, tables: Tables, regions: Float[Array, "region 2"]) -> Bins:
        """`regions` are in fractions of the sequence. An empty one reads zeros."""
        begin, end = regions.T * self.points
        start, stop = jnp.floor(begin + ROUNDING).astype(int), jnp.ceil(end - ROUNDING).astype(int)
        stop = jnp.where(end - begin < 2 * ROUNDING, 0, stop)
        rows = jnp.asarray(_windows(self.points, self.bins)[1])[start, stop]
        return [_take_rows(table, rows[:, number]) for number, table in enumerate(tables)]


@dataclass(frozen=True)
class AveragePool:
    """Exact averages over each bin, so gradients reach the regions' edges."""

    points: int
    bins: int

    def tabulate(self, features: Float[Array, "point dim"]) -> Tables:
        return [features] * self.bins

    def read(self, tables: Tables, regions: Float[Array, "region 2"]) -> Bins:
        begin, end = regions.T[..., None] * self.points
        width, point = (end - begin) / self.bins, jnp.arange(self.points)

        def weights(start: Array) -> Array:
            covered = jnp.minimum(start + width, point + 1) - jnp.maximum(start, point)
            return jnp.maximum(covered, 0) / jnp.maximum(width, ROUNDING)

        return [
            weights(begin + number * width).astype(table.dtype) @ table
            for number, table in enumerate(tables)
        ]


RoIPool: TypeAlias = MaxPool | AveragePool
