"""DETR (Carion et al., 2020), for inference: a ResNet, a Transformer, and a box for each query."""

import functools
from collections.abc import Callable
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import msgspec
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from vrdjax.nn.pretrained import hub
from vrdjax.nn.pretrained.resnet import ResNet, ResNetShape, folded

DEPTHS = {"resnet50": (3, 4, 6, 3), "resnet101": (3, 4, 23, 3)}
RENAMES = {
    r"^model\.": "",
    r"^backbone\.(conv_encoder\.)?model\.": "backbone.",
    # timm's names
    r"^backbone\.conv1": "backbone.stem.convolution",
    r"^backbone\.bn1": "backbone.stem.norm",
    **{rf"^backbone\.layer{k + 1}\.": f"backbone.layers.{k}." for k in range(4)},
    **{rf"\.conv{k + 1}\.": f".units.{k}.convolution." for k in range(3)},
    **{rf"\.bn{k + 1}\.": f".units.{k}.norm." for k in range(3)},
    r"downsample\.0": "shortcut.convolution",
    r"downsample\.1": "shortcut.norm",
    # transformers' own
    r"^backbone\.embedder\.embedder": "backbone.stem",
    r"^backbone\.encoder\.stages\.(\d+)\.layers": r"backbone.layers.\1",
    r"\.layer\.": ".units.",
    r"normalization": "norm",
    r"running_mean": "mean",
    r"running_var": "variance",
    r"^(en|de)coder\.layers": r"\1coder",
    r"^decoder\.layernorm": "norm",
    r"^query_position_embeddings\.weight": "queries",
    r"^input_projection": "projection",
    r"^class_labels_classifier": "classes",
    r"^bbox_predictor\.layers": "boxes",
    r"self_attn_layer_norm": "own.norm",
    r"encoder_attn_layer_norm": "cross.norm",
    r"self_attn": "own",
    r"encoder_attn": "cross",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"(out|o)_proj": "output",
    r"(mlp\.)?fc1": "first",
    r"(mlp\.)?fc2": "second",
    r"final_layer_norm": "norm",
    r"norm\.weight": "norm.scale",
}


class DetrShape(msgspec.Struct, frozen=True):
    """What we use of its config.json. One that does not fit these types is not for this network."""

    model_type: Literal["detr"]
    id2label: dict[int, str]
    backbone: Literal["resnet50", "resnet101"] | None = None
    backbone_config: ResNetShape | None = None
    d_model: int = 256
    encoder_layers: int = 6
    decoder_layers: int = 6
    encoder_ffn_dim: int = 2048
    decoder_ffn_dim: int = 2048
    encoder_attention_heads: int = 8
    decoder_attention_heads: int = 8
    num_queries: int = 100
    activation_function: Literal["relu"] = "relu"
    position_embedding_type: Literal["sine"] = "sine"
    dilation: bool = False

    def __post_init__(self) -> None:
        if self.dilation or not (self.backbone or self.backbone_config):
            raise ValueError("its backbone is not a plain ResNet")

    @property
    def resnet(self) -> ResNetShape:
        return self.backbone_config or ResNetShape(DEPTHS[self.backbone or ""])


class Outputs(NamedTuple):
    boxes: Float[Array, "*batch query 4"]  # centre and size, in fractions of the picture
    logits: Float[Array, "*batch query classes"]  # the last is for no object
    states: Float[Array, "*batch query dim"]


class Dense(nnx.Module):
    """Whatever the type of its operands, it sums and answers in float32."""

    def __init__(self, inputs: int, outputs: int, dtype: DTypeLike) -> None:
        self.kernel = nnx.Param(jnp.zeros((inputs, outputs), dtype))
        self.bias = nnx.Param(jnp.zeros(outputs))

    def __call__(self, x: Float[Array, "token inputs"]) -> Float[Array, "token outputs"]:
        kernel = self.kernel[...]
        return jnp.dot(x.astype(kernel.dtype), kernel, preferred_element_type="float32") + self.bias


class Attention(nnx.Module):
    def __init__(self, dim: int, heads: int, dense: Callable[..., Dense], rngs: nnx.Rngs) -> None:
        self.heads, self.norm = heads, nnx.LayerNorm(dim, epsilon=1e-5, rngs=rngs)
        self.query, self.key, self.value, self.output = (dense(dim, dim) for _ in range(4))

    def __call__(
        self,
        x: Float[Array, "token dim"],
        place: Float[Array, "token dim"],
        memory: Float[Array, "other dim"],
        memory_place: Float[Array, "other dim"],
    ) -> Float[Array, "token dim"]:
        parts = self.query(x + place), self.key(memory + memory_place), self.value(memory)
        queries, keys, values = (y.reshape(len(y), self.heads, -1).swapaxes(0, 1) for y in parts)
        weights = jax.nn.softmax(queries * queries.shape[-1] ** -0.5 @ keys.mT)
        return self.norm(x + self.output((weights @ values).swapaxes(0, 1).reshape(x.shape)))


class Layer(nnx.Module):
    def __init__(
        self,
        dim: int,
        hidden: int,
        heads: int,
        decodes: bool,
        dense: Callable[..., Dense],
        rngs: nnx.Rngs,
    ) -> None:
        self.own = Attention(dim, heads, dense, rngs)
        self.cross = Attention(dim, heads, dense, rngs) if decodes else None
        self.first, self.second = dense(dim, hidden), dense(hidden, dim)
        self.norm = nnx.LayerNorm(dim, epsilon=1e-5, rngs=rngs)

    def __call__(self, x: Array, place: Array, *memory: Array) -> Array:
        x = self.own(x, place, x, place)
        if self.cross is not None:
            x = self.cross(x, place, *memory)
        return self.norm(x + self.second(jax.nn.relu(self.first(x))))


class Detr(nnx.Module):
    """`dtype` is that of the products' operands. The boxes' own layers are always float32."""

    def __init__(self, shape: DetrShape, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        dim, dense = shape.d_model, functools.partial(Dense, dtype=dtype)
        self.backbone = ResNet(shape.resnet, is_folded=True, dtype=dtype, rngs=rngs)
        self.projection = dense(self.backbone.dim, dim)
        sizes = dim, shape.encoder_ffn_dim, shape.encoder_attention_heads, False
        self.encoder = nnx.List([Layer(*sizes, dense, rngs) for _ in range(shape.encoder_layers)])
        sizes = dim, shape.decoder_ffn_dim, shape.decoder_attention_heads, True
        self.decoder = nnx.List([Layer(*sizes, dense, rngs) for _ in range(shape.decoder_layers)])
        self.queries = nnx.Param(jnp.zeros((shape.num_queries, dim)))
        self.norm = nnx.LayerNorm(dim, epsilon=1e-5, rngs=rngs)
        self.classes = Dense(dim, len(shape.id2label) + 1, "float32")
        self.boxes = nnx.List([Dense(dim, width, "float32") for width in (dim, dim, 4)])

    def __call__(self, pictures: Float[Array, "batch height width 3"]) -> Outputs:
        features = self.backbone(pictures)
        if len(features) == 1:  # over an axis of 1, JAX 0.10's CPU sums are far slower
            return Outputs(*(each[None] for each in self._detect(features[0])))
        return jax.vmap(self._detect)(features)

    def _detect(self, features: Float[Array, "row column channel"]) -> Outputs:
        memory = self.projection(jax.lax.collapse(features, 0, 2))
        places = jnp.asarray(sine_places(features.shape[0], features.shape[1], memory.shape[-1]))
        for layer in self.encoder:
            memory = layer(memory, places)
        x = jnp.zeros_like(self.queries[...])
        for layer in self.decoder:
            x = layer(x, self.queries[...], memory, places)
        states, (first, second, last) = self.norm(x), self.boxes
        boxes = jax.nn.sigmoid(last(jax.nn.relu(second(jax.nn.relu(first(states))))))
        return Outputs(boxes, self.classes(states), states)


def sine_places(rows: int, columns: int, dim: int) -> Float[np.ndarray, "place dim"]:
    """Half of the channels are waves along the rows, and half along the columns."""
    frequencies = 10_000 ** (-np.arange(dim // 4) * 4 / dim)
    places = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / [rows, columns]
    angles = 2 * np.pi * places[..., None] * frequencies
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, dim).astype(np.float32)


def load_detr(
    model: str, shape: DetrShape, dtype: DTypeLike
) -> tuple[nnx.GraphDef[Detr], nnx.State]:
    return hub.load(model, lambda: Detr(shape, dtype=dtype, rngs=nnx.Rngs(0)), RENAMES, folded)
