"""One-dimensional RoI pooling, in a form that is all matrix products.

A sequence of a few dozen points has few distinct windows for each bin. `tabulate` pools each of
them once. `select` gives the weights with which a region reads that table. So the pooled features
of a region are `einsum("bw,bwd->bd", select(region), tabulate(features))`, and a linear layer that
follows the pooling can be applied to the table instead of to every region.
"""

import functools
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from vrdjax.geometry import Integers

Index = TypeVar("Index", Array, Integers)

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


@functools.cache
def _windows(points: int, bins: int) -> Integers:
    """[bin, window]: each window that a bin can have, as (length - 1) * points + start; or -1."""
    start, stop = _bin_edges(*np.triu_indices(points + 1, k=1), bins)
    distinct = [np.unique(codes) for codes in ((stop - start - 1) * points + start).T]
    width = -(-max(map(len, distinct)) // 8) * 8  # matrix units want multiples of 8
    return np.array([np.pad(d, (0, width - len(d)), constant_values=-1) for d in distinct])


@dataclass(frozen=True)
class MaxPool:
    points: int
    bins: int

    def tabulate(self, features: Float[Array, "point dim"]) -> Float[Array, "bin window dim"]:
        windows = _windows(self.points, self.bins)
        maxima = [features]  # of the windows of 1, 2, ... points that start at each point
        for shift in range(1, windows.max() // self.points + 1):
            maxima.append(jnp.maximum(maxima[-1], jnp.roll(features, -shift, axis=0)))
        choice = windows[..., None] == jnp.arange(len(maxima) * self.points)
        return choice.astype(features.dtype) @ jnp.concatenate(maxima)

    def select(self, region: Float[Array, "2"]) -> Float[Array, "bin window"]:
        """`region` is in fractions of the sequence. An empty one selects zeros."""
        start = jnp.floor(region[0] * self.points + ROUNDING).astype(int)
        stop = jnp.ceil(region[1] * self.points - ROUNDING).astype(int)
        first, last = _bin_edges(start, stop, self.bins)
        codes = (last - first - 1) * self.points + first
        is_empty = (region[1] - region[0]) * self.points < 2 * ROUNDING
        return (jnp.where(is_empty, -2, codes)[:, None] == _windows(self.points, self.bins)) * 1.0


@dataclass(frozen=True)
class AveragePool:
    """Exact averages over each bin, so gradients reach the region's edges."""

    points: int
    bins: int

    def tabulate(self, features: Float[Array, "point dim"]) -> Float[Array, "bin window dim"]:
        return jnp.broadcast_to(features, (self.bins, *features.shape))

    def select(self, region: Float[Array, "2"]) -> Float[Array, "bin window"]:
        width = (region[1] - region[0]) * self.points / self.bins
        starts = (region[0] * self.points + width * jnp.arange(self.bins))[:, None]
        point = jnp.arange(self.points)
        covered = jnp.minimum(starts + width, point + 1) - jnp.maximum(starts, point)
        return jnp.maximum(covered, 0) / jnp.maximum(width, ROUNDING)


RoIPool: TypeAlias = MaxPool | AveragePool
