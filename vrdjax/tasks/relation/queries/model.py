"""The tracklet Transformer: encoder, decoder and relation prediction (section 3.3)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int

from vrdjax.nn.mlp import MLP
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import ModelConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.encoder import Encoder
from vrdjax.tasks.relation.queries.decoder import ROLES, Decoder

BACKGROUND = -1  # follows the predicates


class Outputs(NamedTuple):
    log_probabilities: Float[Array, "query predicate+1"]
    log_links: Float[Array, "role query tracklet"]
    pairs: Int[Array, "role query"]  # each query's subject and object
    slots: Float[Array, "layer query 2"]


class TrackletTransformer(nnx.Module):
    """For one video; `jax.vmap` it over a batch."""

    def __init__(
        self, config: ModelConfig, metadata: VideoMetadata, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        classes, predicates = len(metadata.vocabulary.classes), len(metadata.vocabulary.predicates)
        self.encoder = Encoder(config, metadata, classes, dtype=dtype, rngs=rngs)
        self.decoder = Decoder(config, dtype=dtype, rngs=rngs)
        inputs = config.dim + ROLES * self.encoder.word_dim
        self.classifier = MLP(inputs, config.hidden_dim, predicates + 1, dtype=dtype, rngs=rngs)
        bias = jnp.zeros((classes, classes, predicates + 1))
        self.frequency_bias = nnx.Param(bias) if config.frequency_bias else None

    def __call__(self, tracklets: Tracklets) -> Outputs:
        encoded = self.encoder(tracklets)
        queries, log_links, slots = self.decoder(encoded, tracklets)
        pairs = log_links.argmax(axis=-1)

        # Eq. 7
        classemes = encoded.classeme.astype(queries.dtype)[pairs]
        logits = self.classifier(jnp.concatenate([queries, *classemes], -1)).astype(jnp.float32)
        if self.frequency_bias is not None:
            subject_class, object_class = jnp.asarray(tracklets.category)[pairs]
            logits += self.frequency_bias[...][subject_class, object_class]
        return Outputs(jax.nn.log_softmax(logits), log_links, pairs, slots)
