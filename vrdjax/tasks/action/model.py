"""A frame backbone and a temporal-difference stream, joined by attention over the segments."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int, UInt8

from vrdjax.nn.convolution import GeM
from vrdjax.nn.dropout import batch_dropout
from vrdjax.nn.pretrained.resnet import Unit
from vrdjax.nn.transformer import EncoderLayer
from vrdjax.tasks.action import views
from vrdjax.tasks.action.config import ActionConfig
from vrdjax.tasks.shared.backbone import BackboneMetadata, build_backbone


class Clips(NamedTuple):
    pixels: UInt8[Any, "clip segment frame height width 3"]
    size: Float[Any, "2"]  # the source's width and height


class Motion(nnx.Module):
    """As in TDN (Wang et al., 2021): convolutions over the differences of consecutive frames."""

    def __init__(
        self, frames: int, widths: tuple[int, ...], *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        sizes = zip([3 * (frames - 1), *widths], widths, strict=False)
        self.units = nnx.List([Unit(*size, 3, 2, dtype=dtype, rngs=rngs) for size in sizes])
        self.pool = GeM()

    def __call__(
        self, pictures: Float[Array, "batch frame height width 3"], training: bool
    ) -> Float[Array, "batch dim"]:
        x = jnp.concatenate(jnp.unstack(jnp.diff(pictures, axis=1), axis=1), axis=-1)
        x = nnx.avg_pool(x, (2, 2), (2, 2))
        for unit in self.units:
            x = jax.nn.relu(unit(x, training))
        return self.pool(x)


class ActionModel(nnx.Module):
    def __init__(
        self,
        config: ActionConfig,
        metadata: BackboneMetadata,
        classes: int,
        *,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        model, video, dim = config.model, config.video, config.model.dim
        self.backbone = build_backbone(config.backbone, metadata, dtype=dtype, rngs=rngs)
        self.pool = GeM()
        self.appearance_norm = nnx.LayerNorm(self.backbone.dim, dtype=dtype, rngs=rngs)
        self.appearance = nnx.Linear(self.backbone.dim, dim, dtype=dtype, rngs=rngs)
        if video.frames > 1:
            self.motion = Motion(video.frames, model.motion_widths, dtype=dtype, rngs=rngs)
            self.motion_to_dim = nnx.Linear(model.motion_widths[-1], dim, dtype=dtype, rngs=rngs)
        self.times = nnx.Param(0.02 * jax.random.normal(rngs(), (video.segments, dim)))
        layer = functools.partial(EncoderLayer, dim, 2 * dim, model.heads, dtype=dtype, rngs=rngs)
        self.layers = nnx.List([layer() for _ in range(model.layers)])
        self.classifier = nnx.Linear(dim, classes, rngs=rngs)
        self.config, self.metadata = config, metadata

    def __call__(
        self, clips: Clips, seeds: Int[Array, " batch"] | None
    ) -> Float[Array, "batch class"]:
        """Without seeds, the log of the mean probability over the clips and crops."""
        if seeds is not None:
            keys = jax.vmap(jax.random.key)(~seeds)  # not those of the dropout
            view = jax.vmap(functools.partial(views.training_view, self.config))
            return self._logits(view(clips.pixels[:, 0], clips.size, keys), seeds)

        def of_view(number: Array) -> Array:
            clip, crop = jnp.divmod(number, self.config.inference.crops)
            view = jax.vmap(functools.partial(views.inference_view, self.config, crop=crop))
            pictures = view(jnp.asarray(clips.pixels)[:, clip], clips.size)
            return jax.nn.log_softmax(self._logits(pictures, None))

        count = clips.pixels.shape[1] * self.config.inference.crops
        return jax.nn.logsumexp(jax.lax.map(of_view, jnp.arange(count)), axis=0, b=1 / count)

    def _logits(
        self, pictures: Float[Array, "batch segment frame size size 3"], seeds: Array | None
    ) -> Float[Array, "batch class"]:
        training = seeds is not None
        stacks = self.metadata.standardised(jax.lax.collapse(pictures, 0, 2))
        features = self.pool(self.backbone(stacks[:, stacks.shape[1] // 2], training))
        x = self.appearance(self.appearance_norm(features))
        if self.config.video.frames > 1:
            x += self.motion_to_dim(self.motion(stacks, training))
        x = x.reshape(*pictures.shape[:2], x.shape[-1]) + self.times
        for layer in self.layers:
            x = jax.vmap(layer)(x)
        return self.classifier(batch_dropout(x.mean(axis=1), self.config.model.dropout, seeds))
