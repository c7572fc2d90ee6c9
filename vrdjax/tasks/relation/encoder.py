"""Tracklet features (section 3.1) and the encoder (section 3.2), for one video."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.nn.mlp import MLP
from vrdjax.nn.roi_pool import max_pool
from vrdjax.nn.transformer import EncoderLayer, stacked, through_layers
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import ModelConfig
from vrdjax.tasks.relation.data.records import VideoMetadata


class Encoded(NamedTuple):
    features: Float[Array, "tracklet point dim"]  # f
    context: Float[Array, "tracklet dim"]  # H~
    classeme: Float[Array, "tracklet word"]  # f^c; 0 wide if the model has none


class Encoder(nnx.Module):
    def __init__(
        self,
        config: ModelConfig,
        metadata: VideoMetadata,
        classes: int,
        *,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        dim, hidden, self.bins = config.dim, config.hidden_dim, config.encoder_bins
        self.dtype = dtype
        self.word_dim = (metadata.word_dim or config.word_dim) if config.classeme else 0
        shape = classes, self.word_dim
        self.words = nnx.Param(0.3 * jax.random.normal(rngs(), shape)) if self.word_dim else None

        # Without appearance features, the classeme says what an object is.
        visual_dim = metadata.appearance_dim or self.word_dim
        self.visual = (
            MLP(visual_dim, hidden, dim // 2, dtype=dtype, rngs=rngs) if visual_dim else None
        )
        # In bfloat16, a coordinate would be good to only a few pixels.
        self.spatial = MLP(8, hidden, dim // 2 if visual_dim else dim, dtype=jnp.float32, rngs=rngs)
        self.reduce = MLP(self.bins * dim, hidden, dim, dtype=dtype, rngs=rngs)
        self.layers = stacked(
            lambda rngs: EncoderLayer(dim, hidden, config.heads, dtype=dtype, rngs=rngs),
            config.encoder_layers,
            rngs,
        )

    def __call__(
        self, tracklets: Tracklets, visual: Float[Array, "tracklet point half"] | None = None
    ) -> Encoded:
        """`visual` is `self.visual` of the appearance features, if that is known already."""
        if self.words is None:
            classeme = tracklets.probabilities[:, :0]
        else:
            classeme = tracklets.probabilities @ self.words[...]

        features = self.spatial(tracklets.spatial).astype(self.dtype)
        if self.visual is not None:
            if visual is None:
                has_appearance = tracklets.appearance.shape[-1] > 0
                visual = self.visual(tracklets.appearance if has_appearance else classeme[:, None])
            features = jnp.concatenate([jnp.broadcast_to(visual, features.shape), features], -1)

        pooled = jax.vmap(lambda each: max_pool(each, self.bins).ravel())(features)
        context, _ = through_layers(
            lambda x, layer: (layer(x, tracklets.valid), None), self.reduce(pooled), self.layers
        )
        return Encoded(features, context, classeme)
