"""The features of each joint that a model of one stream sees."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import ArrayLike

from vrdjax.tasks.skeleton.config import Stream
from vrdjax.tasks.skeleton.data.graphs import Graph

Joints = Float[Array, "... frame joint 3"]


def stream_of(joints: Joints, stream: Stream, graph: Graph) -> Float[Array, "... frame joint dim"]:
    """Joints are taken from the root, and bones from their parents. The root keeps its path."""
    if stream == "angular":
        return angles(joints, graph)
    root = graph.root()
    origins = graph.parents() if stream.startswith("bone") else np.full(graph.joints, root)
    x = joints - joints[..., origins, :] * (np.arange(graph.joints) != root)[:, None]
    return jnp.diff(x, axis=-3, append=x[..., -1:, :, :]) if stream.endswith("velocity") else x


def angles(joints: Joints, graph: Graph) -> Float[Array, "... frame joint angle"]:
    """One minus the cosine of angles that no turning or scaling changes (Qin et al., 2021).

    They are the bend at each joint, the angle that it makes at the root with the root's first
    neighbour, and the angles at the joint between pairs of extremities, such as the two hands.
    """
    parents, root, own = graph.parents(), graph.root(), np.arange(graph.joints)
    children = np.array([[*np.flatnonzero((parents == k) & (own != root)), k][0] for k in own])
    tips = np.flatnonzero(children == own)[-4:]
    corners: list[tuple[ArrayLike, ...]] = [(parents, own, children), (own, root, children[root])]
    corners += [(one, own, other) for k, one in enumerate(tips) for other in tips[:k]]

    def angle(one: Joints, vertex: Joints, other: Joints) -> Array:
        first, second = one - vertex, other - vertex
        lengths = jnp.sqrt((first**2).sum(-1) * (second**2).sum(-1))
        return (lengths - (first * second).sum(-1)) / jnp.maximum(lengths, 1e-6)

    ends = [[joints[..., np.broadcast_to(k, own.shape), :] for k in each] for each in corners]
    return jnp.stack([angle(*each) for each in ends], axis=-1)
