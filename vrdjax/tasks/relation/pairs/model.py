"""A multi-label classifier of (subject, object, window), from their boxes and classes."""

import functools
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float, Int

from vrdjax.geometry import Floats
from vrdjax.nn.dropout import dropout
from vrdjax.nn.transformer import stacked
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.encoder import Encoder
from vrdjax.tasks.relation.pairs.classes import ClassInputs
from vrdjax.tasks.relation.pairs.features import FEATURE_DIM, pair_features
from vrdjax.tasks.relation.pairs.measured import measured_logits
from vrdjax.tasks.relation.pairs.strips import Strips, has_encoder
from vrdjax.tasks.relation.words import shared_words, words_of

FIRST_LOGIT = -4.5  # about one predicate in a hundred is true of a pair


@functools.cache
def _word_table(predicates: Sequence[str]) -> Floats:
    """[word, predicate]"""
    table = [[word in words_of(name) for name in predicates] for word in shared_words(predicates)]
    return np.array(table, np.float32)


class Block(nnx.Module):
    def __init__(self, dim: int, *, dtype: DTypeLike, rngs: nnx.Rngs) -> None:
        self.norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        self.first = nnx.Linear(dim, dim, dtype=dtype, rngs=rngs)
        self.second = nnx.Linear(dim, dim, dtype=dtype, rngs=rngs)
        self.second.kernel[...] *= 0.3

    def __call__(self, x: Array, drop: Callable[[Array], Array]) -> Array:
        return x + self.second(drop(jax.nn.relu(self.first(self.norm(x)))))


class PairModel(nnx.Module):
    """For one strip; `jax.vmap` it over many."""

    def __init__(
        self, config: RelationConfig, metadata: VideoMetadata, *, dtype: DTypeLike, rngs: nnx.Rngs
    ) -> None:
        pairs, vocabulary = config.pairs, metadata.vocabulary
        self.predicates, self.depth = vocabulary.predicates, pairs.layers
        self.measures = config.labels.measure_geometry
        self.rates = pairs.input_dropout, pairs.encoder_dropout, pairs.dropout
        dim, linear = pairs.dim, functools.partial(nnx.Linear, dtype=dtype, rngs=rngs)
        classes = ClassInputs(pairs, metadata).dim
        if has_encoder(config, metadata):
            self.encoder = Encoder(config.model, metadata, classes, dtype=dtype, rngs=rngs)
            self.objects = linear(4 * config.model.dim, dim)
        self.geometry = linear(FEATURE_DIM + 1, dim)
        self.classes = nnx.Param(0.5 * jax.random.normal(rngs(), (2, classes, dim)))
        self.blocks = stacked(lambda rngs: Block(dim, dtype=dtype, rngs=rngs), pairs.layers, rngs)
        self.norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        small = nnx.initializers.normal(0.1 * dim**-0.5)
        rare = nnx.initializers.constant(FIRST_LOGIT)
        self.by_predicate = linear(dim, len(self.predicates), kernel_init=small, bias_init=rare)
        self.by_word = linear(dim, len(shared_words(self.predicates)), kernel_init=small)

    def __call__(
        self, strip: Strips, seed: Int[Array, ""] | None = None
    ) -> Float[Array, "step role predicate"]:
        """Logits, with each role's tracklet as the subject in turn. A seed turns dropout on."""
        drop, (input_rate, encoder_rate, rate) = dropout(seed), self.rates
        boxes = jnp.stack([strip.boxes, strip.boxes[:, ::-1]], axis=1)
        geometry = jax.vmap(pair_features, (0, None))(jax.lax.collapse(boxes, 0, 2), strip.aspect)
        likeness = jnp.full((len(geometry), 1), strip.classes[0] @ strip.classes[1])
        x = self.geometry(jnp.concatenate([drop(geometry, input_rate), likeness], axis=-1))

        identity = strip.classes @ self.classes[0] + strip.classes[::-1] @ self.classes[1]
        if strip.spatial is not None:
            identity += self.objects(drop(self._described(strip), encoder_rate))
        x += jnp.tile(identity.astype(x.dtype), (len(boxes), 1))

        for k in range(self.depth):
            x = jax.tree.map(lambda w, k=k: w[k], self.blocks)(x, lambda y: drop(y, rate))
        x = drop(self.norm(x), rate)
        by_word = self.by_word(x).astype(jnp.float32) @ _word_table(self.predicates)
        logits = (self.by_predicate(x).astype(jnp.float32) + by_word).reshape(len(boxes), 2, -1)
        if seed is None and self.measures:
            for name, values in measured_logits(boxes).items():
                logits = jnp.where(np.equal(self.predicates, name), values[..., None], logits)
        return logits

    def _described(self, strip: Strips) -> Float[Array, "role dim"]:
        """The encoder's view of the subject and of the object, for each choice of subject."""
        whole, ones = jnp.array([[0.0, 1.0]] * 2), jnp.ones(2)
        category = strip.classes.argmax(axis=-1)
        features, context, _ = self.encoder(
            Tracklets(
                strip.spatial, strip.appearance, whole, category, strip.classes, ones, ones > 0
            ),
            strip.visual,
        )
        own = jnp.concatenate([features[:, features.shape[1] // 2], context], axis=-1)
        return jnp.concatenate([own, own[::-1]], axis=-1)
