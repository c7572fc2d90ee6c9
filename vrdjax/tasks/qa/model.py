"""ClipBERT (Lei et al., 2021): a text encoder reads a question, one option and one short clip."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int, Shaped

from vrdjax.nn import images
from vrdjax.nn.dropout import batch_dropout
from vrdjax.nn.mlp import MLP
from vrdjax.nn.normalisation import BatchNorm
from vrdjax.nn.pretrained.bert import Bert, BertShape
from vrdjax.nn.transformer import MASKED
from vrdjax.tasks.qa.config import QaConfig
from vrdjax.tasks.qa.records import QuestionMetadata
from vrdjax.tasks.shared.backbone import BackboneMetadata, build_backbone

FREQUENCIES = np.pi * np.array([0.5, 1, 2, 4], np.float32)  # that encode a token's time and place
POOLINGS: dict[str, Callable[..., Array]] = {
    "mean": jnp.mean,
    "max": jnp.max,
    "logsumexp": jax.nn.logsumexp,
}


class QaMetadata(QuestionMetadata, frozen=True):
    text: BertShape
    tokenizer: str  # its tokenizer.json
    backbone: BackboneMetadata | None = None


class Inputs(NamedTuple):
    words: Int[Any, "option token"]
    segments: Int[Any, "option token"]  # 0 in the question, and 1 in the option
    valid: Bool[Any, "option token"]  # all false for an empty option
    clips: Shaped[Any, "clip frame ..."] | None = None  # pixels, or precomputed features
    times: Float[Any, " clip"] | None = None  # as shares of the video


class VisualTokens(nnx.Module):
    """A grid of features, as tokens that know their time and place."""

    def __init__(self, inputs: int, dim: int, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.content = nnx.Linear(inputs, dim, dtype=dtype, rngs=rngs)
        self.place = nnx.Linear(6 * len(FREQUENCIES), dim, dtype=dtype, rngs=rngs)
        self.norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)

    def __call__(
        self, grid: Float[Array, "row column inputs"], time: Float[Array, ""]
    ) -> Float[Array, "token dim"]:
        y, x = ((np.arange(side) + 0.5) / side for side in grid.shape[:2])
        places = jnp.stack(jnp.broadcast_arrays(time, y[:, None], x), axis=-1)
        angles = places[..., None] * FREQUENCIES
        waves = jax.lax.collapse(jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1), 2)
        return jax.lax.collapse(self.norm(self.content(grid) + self.place(waves)), 0, 2)


class QaModel(nnx.Module):
    def __init__(
        self, config: QaConfig, metadata: QaMetadata, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        self.config, self.backbone_metadata = config, metadata.backbone
        self.text, width = Bert(metadata.text, dtype=dtype, rngs=rngs), metadata.feature_dim
        if metadata.backbone:
            self.backbone = build_backbone(
                config.backbone, metadata.backbone, dtype=dtype, rngs=rngs
            )
            width = self.backbone.dim
        if width:
            self.visual_norm = BatchNorm(width)
            self.visual = VisualTokens(width, self.text.dim, dtype=dtype, rngs=rngs)
        self.score = MLP(self.text.dim, 2 * self.text.dim, 1, dtype=jnp.float32, rngs=rngs)

    def __call__(
        self, inputs: Inputs, seeds: Int[Array, " batch"] | None
    ) -> Float[Array, "batch option"]:
        text = jax.vmap(jax.vmap(self.text.embedded))(inputs.words, inputs.segments)
        if inputs.clips is None or inputs.times is None:
            visual = jnp.zeros((text.shape[0], 1, 0, self.text.dim), text.dtype)
        else:
            grids = self.visual_norm(self._grids(inputs.clips, seeds), seeds is not None)
            visual = jax.vmap(jax.vmap(self.visual))(grids, inputs.times)
        over_options = jax.vmap(self._summary, in_axes=(0, 0, None))
        over_clips = jax.vmap(over_options, in_axes=(None, None, 0))
        summaries = jax.vmap(over_clips)(text, inputs.valid, visual)
        logits = self.score(batch_dropout(summaries, self.config.model.dropout, seeds))[..., 0]
        pooled = POOLINGS[self.config.model.pooling](logits, axis=1)
        return jnp.where(inputs.valid[..., 0], pooled, MASKED)

    def _summary(self, text: Array, valid: Array, visual: Array) -> Float[Array, " dim"]:
        valid = jnp.pad(valid, (0, len(visual)), constant_values=True)
        return self.text.summary(jnp.concatenate([text, visual]), valid)

    def _grids(
        self, clips: Array, seeds: Array | None
    ) -> Float[Array, "batch clip row column dim"]:
        if self.backbone_metadata is None:
            return clips.mean(axis=2, dtype=jnp.float32)[:, :, None, None]
        pictures = clips / 255
        if seeds is not None and self.config.augment.colour:
            jitter = functools.partial(images.colour_jittered, strength=self.config.augment.colour)
            pictures = jax.vmap(jitter)(jax.vmap(jax.random.key)(~seeds), pictures)
        pictures = self.backbone_metadata.standardised(jax.lax.collapse(pictures, 0, 3))
        # As in ClipBERT, a ResNet keeps its statistics: a batch has few videos.
        grids, window = self.backbone(pictures, training=False), (self.config.video.pool,) * 2
        grids = nnx.max_pool(grids, window, window, "SAME")
        return grids.reshape(*clips.shape[:3], *grids.shape[1:]).mean(axis=2)
