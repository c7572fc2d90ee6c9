"""The temporal-aware decoder (section 3.2), for one video."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from vrdjax.geometry import Floats
from vrdjax.nn.mlp import MLP
from vrdjax.nn.roi_pool import AveragePool, MaxPool, RoIPool
from vrdjax.nn.transformer import MASKED, SelfAttention, stacked, through_layers
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import ModelConfig
from vrdjax.tasks.relation.encoder import Encoded

ROLES = 2  # subject, object


class Decoded(NamedTuple):
    queries: Float[Array, "query dim"]  # q~
    log_links: Float[Array, "role query tracklet"]  # log A~, of the last layer
    slots: Float[Array, "layer query 2"]


def temporal_anchors(centres: int, durations: int) -> Floats:
    """Section 4.2: [query, (centre, duration)], in fractions of the video."""
    grid = np.mgrid[1 : centres + 1, 1 : durations + 1].reshape(2, -1).T
    return np.asarray(grid / [centres, durations], np.float32)


def regressed_slots(anchors: Floats, offsets: Float[Array, "query 2"]) -> Float[Array, "query 2"]:
    """(begin, end), from Faster R-CNN's offsets of centre and log duration."""
    centre = anchors[:, 0] + offsets[:, 0] * anchors[:, 1]
    duration = anchors[:, 1] * jnp.exp(offsets[:, 1].clip(-4, 4))
    return jnp.stack([centre - duration / 2, centre + duration / 2], axis=-1)


def shared_region(slot: Float[Array, "2"], span: Float[Array, "2"]) -> Float[Array, "2"]:
    """Eq. 2: the part of a tracklet's span that lies in a query's slot, in fractions of it."""
    return ((slot - span[0]) / jnp.maximum(span[1] - span[0], 1e-9)).clip(0, 1)


def log_role_attention(
    scores: Float[Array, "role query tracklet"], valid: Bool[Array, " tracklet"]
) -> Float[Array, "role query tracklet"]:
    """Eq. 5: a query links one tracklet in each role, and a tracklet takes one role."""
    over_tracklets = jax.nn.log_softmax(jnp.where(valid, scores, MASKED), axis=-1)
    over_roles = jax.nn.log_softmax(scores, axis=0)
    return over_tracklets + over_roles


class RoIValues(nnx.Module):
    """A~[r, j, :] V_j of eq. 6, where V_j is eq. 3's MLP of the RoI features of eq. 2."""

    def __init__(
        self, pool: RoIPool, dim: int, hidden: int, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.pool = pool
        self.mlp = MLP(pool.bins * dim, hidden, dim, dtype=dtype, rngs=rngs)

    def __call__(
        self,
        tables: Sequence[Float[Array, "tracklet _window dim"]],
        spans: Float[Array, "tracklet 2"],
        slots: Float[Array, "query 2"],
        attention: Float[Array, "role query tracklet"],
    ) -> Float[Array, "role query dim"]:
        dtype, dim = tables[0].dtype, tables[0].shape[-1]
        first, second = jax.tree.map(lambda x: x.astype(dtype), (self.mlp.first, self.mlp.second))
        # The MLP's first layer is linear, so it runs on the tables, before any query reads them.
        kernels = first.kernel[...].reshape(self.pool.bins, dim, -1)
        projected = [table @ kernel for table, kernel in zip(tables, kernels, strict=True)]
        regions = jax.vmap(jax.vmap(shared_region, (0, None)), (None, 0))(slots, spans)
        hidden = jax.nn.relu(sum(jax.vmap(self.pool.read)(projected, regions), first.bias[...]))
        # So is its second, which runs after the sum over tracklets.
        attention = attention.astype(dtype)
        mixed = jnp.stack([(each.T[..., None] * hidden).sum(axis=0) for each in attention])
        values: Array = mixed @ second.kernel[...]
        return values + attention.sum(axis=-1, keepdims=True) * second.bias[...]


class DecoderLayer(nnx.Module):
    def __init__(
        self, config: ModelConfig, pool: RoIPool, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        dim, hidden = config.dim, config.hidden_dim
        self.attention = SelfAttention(dim, config.heads, dtype=dtype, rngs=rngs)
        self.attention_norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        self.link_query = nnx.Linear(dim, ROLES * dim, use_bias=False, dtype=dtype, rngs=rngs)
        self.link_key = nnx.Linear(dim, ROLES * dim, use_bias=False, dtype=dtype, rngs=rngs)
        self.values = RoIValues(pool, dim, hidden, dtype=dtype, rngs=rngs)
        self.roles = stacked(
            lambda rngs: MLP(dim, hidden, dim, dtype=dtype, rngs=rngs), ROLES, rngs
        )
        self.roles_norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        self.feed_forward = MLP(dim, hidden, dim, dtype=dtype, rngs=rngs)
        self.feed_forward_norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        self.offsets = MLP(dim, hidden, 2, dtype=dtype, rngs=rngs)
        self.offsets.second.kernel[...] *= 0  # slots start at their anchors

    def link_scores(
        self, queries: Float[Array, "query dim"], context: Float[Array, "tracklet dim"]
    ) -> Float[Array, "role query tracklet"]:
        """Eq. 4."""
        dim = queries.shape[-1]
        queries = self.link_query(queries).reshape(-1, ROLES, dim)
        keys = self.link_key(context).reshape(-1, ROLES, dim)
        scores: Array = jnp.einsum("qrd,trd->rqt", queries, keys).astype(jnp.float32) * dim**-0.5
        return scores

    def __call__(
        self,
        queries: Float[Array, "query dim"],
        position: Float[Array, "query dim"],
        slots: Float[Array, "query 2"],
        tables: Sequence[Float[Array, "tracklet _window dim"]],
        context: Float[Array, "tracklet dim"],
        tracklets: Tracklets,
    ) -> tuple[Float[Array, "query dim"], Float[Array, "role query tracklet"]]:
        queries = self.attention_norm(queries + self.attention(queries, position))
        log_links = log_role_attention(
            self.link_scores(queries + position, context), tracklets.valid
        )
        values = self.values(tables, tracklets.span, slots, jnp.exp(log_links))
        linked = jax.vmap(MLP.__call__)(self.roles, values).sum(axis=0)  # eq. 6
        queries = self.roles_norm(queries + linked)
        return self.feed_forward_norm(queries + self.feed_forward(queries)), log_links


class Decoder(nnx.Module):
    def __init__(self, config: ModelConfig, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.grid = config.anchor_centres, config.anchor_durations
        self.pool = (MaxPool if config.roi_pooling == "max" else AveragePool)(
            config.points, config.roi_bins
        )
        self.queries = nnx.Param(jax.random.normal(rngs(), (config.queries, config.dim)))
        self.position = nnx.Linear(2, config.dim, use_bias=False, dtype=dtype, rngs=rngs)
        self.layers = stacked(
            lambda rngs: DecoderLayer(config, self.pool, dtype=dtype, rngs=rngs),
            config.decoder_layers,
            rngs,
        )

    def __call__(self, encoded: Encoded, tracklets: Tracklets) -> Decoded:
        anchors = temporal_anchors(*self.grid)
        position = self.position(jnp.asarray(anchors))
        tables = jax.vmap(self.pool.tabulate)(encoded.features)

        def decode(
            carry: tuple[Array, Array], layer: DecoderLayer
        ) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
            queries, slots = carry
            queries, log_links = layer(queries, position, slots, tables, encoded.context, tracklets)
            slots = regressed_slots(anchors, layer.offsets(queries).astype(jnp.float32))
            return (queries, slots), (log_links, slots)

        first = (
            self.queries[...].astype(position.dtype),
            regressed_slots(anchors, jnp.zeros_like(anchors)),
        )
        (queries, _), (log_links, slots) = through_layers(decode, first, self.layers)
        return Decoded(queries, log_links[-1], slots)
