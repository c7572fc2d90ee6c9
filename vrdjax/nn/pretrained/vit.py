"""The Vision Transformer (Dosovitskiy et al., 2021), and its DINOv2 form."""

import functools
from typing import Literal

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.nn.mlp import MLP, gelu
from vrdjax.nn.transformer import SelfAttention

RENAMES = {
    r"^(vit\.|dinov2\.)?(embeddings\.)?": "",
    r"^patch_embeddings\.projection": "patches",
    r"^position_embeddings": "positions",
    r"^cls_token": "summary",
    r"^encoder\.layer\.": "layers.",
    r"attention\.attention": "attention",
    r"attention\.output\.dense": "attention.output",
    r"intermediate\.dense|mlp\.fc1": "feed_forward.first",
    r"output\.dense|mlp\.fc2": "feed_forward.second",
    r"layernorm_before|norm1": "attention_norm",
    r"layernorm_after|norm2": "feed_forward_norm",
    r"^layernorm": "norm",
    r"norm\.weight": "norm.scale",
    r"layer_scale1\.lambda1": "attention_scale",
    r"layer_scale2\.lambda1": "feed_forward_scale",
}


class ViTShape(msgspec.Struct, frozen=True, tag_field="model_type", tag="vit"):
    """What we use of its config.json."""

    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 0
    mlp_ratio: float = 4
    image_size: int = 224
    patch_size: int = 16
    layer_norm_eps: float = 1e-12
    hidden_act: Literal["gelu"] = "gelu"


class DinoShape(ViTShape, frozen=True, tag="dinov2"):
    """It scales each layer's two outputs by learnt factors."""


class ViTLayer(nnx.Module):
    def __init__(self, shape: ViTShape, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        dim, is_scaled = shape.hidden_size, isinstance(shape, DinoShape)
        hidden = shape.intermediate_size or int(dim * shape.mlp_ratio)
        norm = functools.partial(nnx.LayerNorm, epsilon=shape.layer_norm_eps, dtype=dtype)
        self.attention_norm, self.feed_forward_norm = norm(dim, rngs=rngs), norm(dim, rngs=rngs)
        self.attention = SelfAttention(dim, shape.num_attention_heads, dtype=dtype, rngs=rngs)
        self.feed_forward = MLP(dim, hidden, dim, activation=gelu, dtype=dtype, rngs=rngs)
        self.attention_scale = nnx.Param(jnp.ones(dim)) if is_scaled else 1.0
        self.feed_forward_scale = nnx.Param(jnp.ones(dim)) if is_scaled else 1.0

    def __call__(
        self, x: Float[Array, "token dim"], first: int | None = None
    ) -> Float[Array, "kept dim"]:
        x = x[:first] + self.attention_scale * self.attention(self.attention_norm(x), first=first)
        return x + self.feed_forward_scale * self.feed_forward(self.feed_forward_norm(x))

    def summary(self, x: Float[Array, "token dim"]) -> Float[Array, " dim"]:
        """The first token's output, without the work for the others'."""
        return self(x, first=1)[0]


class ViT(nnx.Module):
    def __init__(self, shape: ViTShape, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.dim, self.patch = shape.hidden_size, shape.patch_size
        self.side = shape.image_size // shape.patch_size
        self.patches = nnx.Linear(3 * self.patch**2, self.dim, dtype=dtype, rngs=rngs)
        self.summary = nnx.Param(jnp.zeros((1, self.dim)))
        self.positions = nnx.Param(jnp.zeros((1 + self.side**2, self.dim)))
        count = shape.num_hidden_layers
        self.layers = nnx.List([ViTLayer(shape, dtype=dtype, rngs=rngs) for _ in range(count)])
        self.norm = nnx.LayerNorm(self.dim, epsilon=shape.layer_norm_eps, dtype=dtype, rngs=rngs)

    def __call__(
        self, images: Float[Array, "batch height width 3"], training: bool = False
    ) -> Float[Array, "batch row column dim"]:
        """The patches' features."""
        rows, columns = (side // self.patch for side in images.shape[1:3])
        patches = self.norm(self.tokens(images))[:, 1:]
        return patches.reshape(images.shape[0], rows, columns, self.dim)

    def tokens(
        self, images: Float[Array, "batch height width 3"], layers: int | None = None
    ) -> Float[Array, "batch token dim"]:
        """After the first `layers` layers, and before the last norm. The first is the summary."""
        x = jax.vmap(self._embedded)(images)
        for layer in list(self.layers)[:layers]:
            x = jax.vmap(layer)(x)
        return x

    def _embedded(self, image: Float[Array, "height width 3"]) -> Float[Array, "token dim"]:
        size = self.patch
        rows, columns = image.shape[0] // size, image.shape[1] // size
        pixels = image[: rows * size, : columns * size].reshape(rows, size, columns, size * 3)
        patches = self.patches(pixels.swapaxes(1, 2).reshape(rows * columns, -1))
        grid = self.positions[1:].reshape(self.side, self.side, self.dim)
        down, across = bicubic(self.side, rows), bicubic(self.side, columns)
        grid = jnp.einsum("ry,cx,yxd->rcd", down, across, grid, precision="highest")
        summary = self.summary + self.positions[:1]
        return jnp.concatenate([summary, patches + grid.reshape(patches.shape)])


def bicubic(old: int, new: int) -> Float[np.ndarray, "new old"]:
    """PyTorch's bicubic resizing as a matrix. `jax.image.resize` has another kernel."""
    centres, a = (np.arange(new) + 0.5) * old / new - 0.5, -0.75
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    t = np.abs(taps - centres[:, None])
    weights = np.where(t <= 1, ((a + 2) * t - a - 3) * t * t + 1, a * (t - 1) * (t - 2) ** 2)
    matrix = np.zeros((new, old), np.float32)
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), weights)
    return matrix
