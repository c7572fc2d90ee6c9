"""A backbone's branches, each with a BN neck (Luo et al., 2019) and a classifier of identities."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int

from vrdjax.nn.convolution import GeM
from vrdjax.nn.normalisation import BatchNorm
from vrdjax.nn.pretrained.vit import ViT, ViTLayer, ViTShape
from vrdjax.tasks.reid.config import ReidConfig
from vrdjax.tasks.reid.loss import unit
from vrdjax.tasks.shared.backbone import BackboneMetadata, build_backbone

SHIFT = 5  # patches, before the shuffle


class Branches(NamedTuple):
    """The first branch is the global one."""

    features: Float[Array, "batch branch dim"]
    necked: Float[Array, "batch branch dim"]


def shuffled_parts(patches: int, parts: int) -> Int[np.ndarray, "part patch"]:
    """TransReID's jigsaw (He et al., 2021): each part has a stripe from each half."""
    order = np.roll(np.arange(patches), -SHIFT)
    interleaved = order[np.argsort(np.arange(patches) % -(-patches // 2), kind="stable")]
    return np.resize(interleaved, (parts, -(-patches // parts)))


class ReidModel(nnx.Module):
    def __init__(
        self,
        config: ReidConfig,
        metadata: BackboneMetadata,
        identities: int,
        *,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.backbone = build_backbone(config.backbone, metadata, dtype=dtype, rngs=rngs)
        self.metadata, self.parts = metadata, 0
        if not isinstance(metadata.shape, ViTShape):
            self.pool = GeM()
        elif config.model.parts:
            self.parts = config.model.parts
            self.part_layer = ViTLayer(metadata.shape, dtype=dtype, rngs=rngs)
        shape = 1 + self.parts, self.backbone.dim
        self.neck = BatchNorm(shape[0] * shape[1], use_bias=False)
        self.classifier = nnx.Einsum(
            "bpd,pdi->bpi",
            (*shape, identities),
            kernel_init=nnx.initializers.normal(1e-3),
            rngs=rngs,
        )

    def __call__(self, pictures: Float[Array, "batch height width 3"], training: bool) -> Branches:
        x = self.metadata.standardised(pictures)
        if isinstance(self.backbone, ViT):
            features = self._summaries(self.backbone, x).astype(jnp.float32)
        else:
            features = self.pool(self.backbone(x, training))[:, None]
        necked = self.neck(jax.lax.collapse(features, 1), training)
        return Branches(features, necked.reshape(features.shape))

    def shares(self) -> Float[np.ndarray, " branch"]:
        """Eq. 1: the parts together count as much as the global branch."""
        return np.array([1] + [1 / max(self.parts, 1)] * self.parts, np.float32)

    def embeddings(
        self, pictures: Float[Array, "batch height width 3"]
    ) -> Float[Array, "batch dim"]:
        return unit(jax.lax.collapse(self(pictures, False).necked * self.shares()[:, None], 1))

    def _summaries(self, vit: ViT, x: Array) -> Float[Array, "batch branch dim"]:
        tokens = vit.tokens(x, layers=-1)
        summaries = jax.vmap(vit.layers[-1].summary)(tokens)[:, None]
        if self.parts:
            members = np.pad(1 + shuffled_parts(tokens.shape[1] - 1, self.parts), [(0, 0), (1, 0)])
            of_parts = jax.vmap(jax.vmap(self.part_layer.summary))(tokens[:, members])
            summaries = jnp.concatenate([summaries, of_parts], axis=1)
        return vit.norm(summaries)
