"""A multi-scale graph network over joints and frames, whose graphs are learnt.

The scales are MS-G3D's (Liu et al., 2020). As in CTR-GCN (Chen et al., 2021), each group of
channels has its own graph, which each sequence refines.
"""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int

from vrdjax.nn.convolution import pointwise
from vrdjax.nn.dropout import batch_dropout
from vrdjax.nn.normalisation import BatchNorm
from vrdjax.tasks.skeleton.config import ModelConfig
from vrdjax.tasks.skeleton.data.graphs import Graph
from vrdjax.tasks.skeleton.data.records import SkeletonMetadata
from vrdjax.tasks.skeleton.poses import Poses
from vrdjax.tasks.skeleton.streams import stream_of

Features = Float[Array, "body frame joint dim"]
NextFeatures = Float[Array, "body next_frame joint outputs"]
MakeLinear = Callable[[int, int], nnx.Linear]

TAPS = 5  # frames that a temporal filter sees
DILATIONS = 1, 2


def scale_graphs(graph: Graph, count: int, scales: int) -> Float[np.ndarray, "graph joint joint"]:
    """Graph k averages the joints that are exactly k % scales bones away."""
    is_neighbour = graph.hops() == (np.arange(count) % scales)[:, None, None]
    return (is_neighbour / is_neighbour.sum(-1, keepdims=True).clip(1)).astype(np.float32)


class GraphConvolution(nnx.Module):
    def __init__(self, inputs: int, dim: int, graphs: np.ndarray, linear: MakeLinear) -> None:
        self.graphs = nnx.Param(jnp.asarray(graphs))
        self.refinement = nnx.Param(jnp.zeros((len(graphs), 1, 1)))
        self.query_key = linear(inputs, 2 * len(graphs))
        self.values, self.output = linear(inputs, dim), linear(dim, dim)

    def __call__(self, x: Features) -> NextFeatures:
        queries, keys = jnp.split(self.query_key(x.mean(axis=1)).swapaxes(1, 2), 2, axis=1)
        affinity = jnp.tanh(queries[..., None] - keys[..., None, :])
        graphs = (self.graphs + self.refinement * affinity).astype(queries.dtype)
        values = self.values(x)
        grouped = values.reshape(*values.shape[:3], graphs.shape[1], -1)
        return self.output(jnp.einsum("bgij,btjgc->btigc", graphs, grouped).reshape(values.shape))


class TemporalConvolution(nnx.Module):
    """A quarter of the channels each: filters at two dilations, a maximum, and the frame itself."""

    def __init__(self, dim: int, stride: int, linear: MakeLinear) -> None:
        self.stride, self.mix = stride, linear(dim, dim)
        self.filters = nnx.List([linear(TAPS * dim // 4, dim // 4) for _ in DILATIONS])

    def __call__(self, x: Features) -> NextFeatures:
        *filtered, pooled, kept = jnp.split(jax.nn.relu(self.mix(x)), 4, axis=-1)
        branches = [
            layer(jnp.concatenate(self._taps(part, TAPS, dilation), axis=-1))
            for layer, part, dilation in zip(self.filters, filtered, DILATIONS, strict=True)
        ]
        peak = functools.reduce(jnp.maximum, self._taps(pooled, 3, 1))
        return jnp.concatenate([*branches, peak, kept[:, :: self.stride]], axis=-1)

    def _taps(self, x: Features, count: int, dilation: int) -> list[NextFeatures]:
        reach, frames = count // 2 * dilation, x.shape[1]
        x = jnp.pad(x, [(0, 0), (reach, reach), (0, 0), (0, 0)])
        return [x[:, k : k + frames : self.stride] for k in range(0, 2 * reach + 1, dilation)]


class Block(nnx.Module):
    def __init__(self, inputs: int, dim: int, graphs: np.ndarray, linear: MakeLinear) -> None:
        self.spatial = GraphConvolution(inputs, dim, graphs, linear)
        self.spatial_norm = BatchNorm(dim)
        self.temporal = TemporalConvolution(dim, 1 + (dim > inputs), linear)
        self.temporal_norm = BatchNorm(dim)
        self.shortcut = None if inputs == dim else linear(inputs, dim)

    def __call__(self, x: Features, training: bool) -> NextFeatures:
        shortcut = x if self.shortcut is None else self.shortcut(x)
        y = jax.nn.relu(shortcut + self.spatial_norm(self.spatial(x), training))
        y = self.temporal_norm(self.temporal(y), training)
        return jax.nn.relu(shortcut[:, :: self.temporal.stride] + y)


class SkeletonModel(nnx.Module):
    def __init__(
        self, config: ModelConfig, metadata: SkeletonMetadata, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.stream, self.graph, self.rate = config.stream, metadata.graph, config.dropout
        linear = functools.partial(
            nnx.Linear, use_bias=False, dot_general=pointwise, dtype=dtype, rngs=rngs
        )
        graphs, widths = scale_graphs(metadata.graph, config.graphs, config.scales), config.widths
        joints = metadata.graph.joints
        inputs = stream_of(jnp.zeros((2, joints, 3)), self.stream, self.graph).shape[-1]
        self.input_norm = BatchNorm(joints * inputs)
        self.embedding = linear(inputs, widths[0])
        self.joint_embedding = nnx.Param(0.5 * jax.random.normal(rngs(), (joints, widths[0])))
        sizes = zip([widths[0], *widths], widths, strict=False)
        self.blocks = nnx.List([Block(*size, graphs, linear) for size in sizes])
        self.classifier = nnx.Linear(widths[-1], len(metadata.classes), rngs=rngs)

    def __call__(
        self, poses: Poses, seeds: Int[Array, " batch"] | None
    ) -> Float[Array, "batch class"]:
        training, present = seeds is not None, jnp.asarray(poses.present)
        x = stream_of(jax.lax.collapse(jnp.asarray(poses.joints), 0, 2), self.stream, self.graph)
        x = self.embedding(self.input_norm(jax.lax.collapse(x, 2), training).reshape(x.shape))
        x = jax.nn.relu(x + self.joint_embedding[...].astype(x.dtype))
        for block in self.blocks:
            x = block(x, training)
        # An action may lie in one moment or in one hand, which a plain mean would dilute.
        peaks = sum(x.mean(axis, dtype=jnp.float32).max(axis=1) / 2 for axis in (1, 2))
        people = jnp.reshape(peaks, (*present.shape, x.shape[-1]))
        pooled = (people * present[..., None]).sum(1) / present.sum(1, keepdims=True).clip(1)
        return self.classifier(batch_dropout(pooled, self.rate, seeds))
