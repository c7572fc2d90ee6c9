"""BERT (Devlin et al., 2019), and so MiniLM. It has no dropout."""

from typing import Literal

import jax.numpy as jnp
import msgspec
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from vrdjax.nn.mlp import gelu
from vrdjax.nn.transformer import EncoderLayer

RENAMES = {
    r"^bert\.": "",
    r"^embeddings\.word_embeddings\.weight": "words",
    r"^embeddings\.position_embeddings\.weight": "positions",
    r"^embeddings\.token_type_embeddings\.weight": "segments",
    r"^embeddings\.LayerNorm": "norm",
    r"^encoder\.layer\.": "layers.",
    r"attention\.self": "attention",
    r"attention\.output\.dense": "attention.output",
    r"attention\.output\.LayerNorm": "attention_norm",
    r"intermediate\.dense": "feed_forward.first",
    r"output\.dense": "feed_forward.second",
    r"output\.LayerNorm": "feed_forward_norm",
    r"norm\.(weight|gamma)": "norm.scale",
    r"norm\.beta": "norm.bias",
}


class BertShape(msgspec.Struct, frozen=True, tag_field="model_type", tag="bert"):
    """What we use of its config.json."""

    vocab_size: int = 30522
    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    intermediate_size: int = 3072
    max_position_embeddings: int = 512
    type_vocab_size: int = 2
    layer_norm_eps: float = 1e-12
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"


class Bert(nnx.Module):
    """For one sequence. Other tokens may join the text's between `embedded` and the layers."""

    def __init__(self, shape: BertShape, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.dim, epsilon = shape.hidden_size, shape.layer_norm_eps
        self.words = nnx.Param(jnp.zeros((shape.vocab_size, self.dim)))
        self.positions = nnx.Param(jnp.zeros((shape.max_position_embeddings, self.dim)))
        self.segments = nnx.Param(jnp.zeros((shape.type_vocab_size, self.dim)))
        self.norm = nnx.LayerNorm(self.dim, epsilon=epsilon, dtype=dtype, rngs=rngs)
        sizes = self.dim, shape.intermediate_size, shape.num_attention_heads
        self.layers = nnx.List(
            [
                EncoderLayer(*sizes, activation=gelu, epsilon=epsilon, dtype=dtype, rngs=rngs)
                for _ in range(shape.num_hidden_layers)
            ]
        )

    def embedded(
        self, words: Int[Array, " token"], segments: Int[Array, " token"]
    ) -> Float[Array, "token dim"]:
        return self.norm(self.words[words] + self.positions[: len(words)] + self.segments[segments])

    def __call__(
        self, x: Float[Array, "token dim"], valid: Bool[Array, " token"]
    ) -> Float[Array, "token dim"]:
        for layer in self.layers:
            x = layer(x, valid)
        return x

    def summary(
        self, x: Float[Array, "token dim"], valid: Bool[Array, " token"]
    ) -> Float[Array, " dim"]:
        """The first token's output, without the last layer's work for the others'."""
        *layers, last = self.layers
        for layer in layers:
            x = layer(x, valid)
        return last(x, valid, first=1)[0]
