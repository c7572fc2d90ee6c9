"""A multi-label classifier of (subject, object, window), on the tracklet encoder."""

import functools
import re
from collections import Counter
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
from vrdjax.tasks.relation.config import ModelConfig, PairConfig
from vrdjax.tasks.relation.data.records import VideoFacts
from vrdjax.tasks.relation.encoder import Encoder
from vrdjax.tasks.relation.pairs.batch import Trajectories
from vrdjax.tasks.relation.pairs.features import FEATURE_DIM, pair_features, window_boxes

FIRST_LOGIT = -4.5  # about one predicate in a hundred is true of a pair


def shared_words(predicates: Sequence[str]) -> list[str]:
    """The words in several predicates' names, such as `walk` and `left`; or one that is in none."""
    counts = Counter(word for name in predicates for word in _words(name))
    return sorted(word for word, count in counts.items() if count > 1) or [""]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.lower()))


@functools.cache
def _word_table(predicates: Sequence[str]) -> Floats:
    """[word, predicate]"""
    table = [[word in _words(name) for name in predicates] for word in shared_words(predicates)]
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
    """For one video; `jax.vmap` it over a batch."""

    def __init__(
        self,
        config: ModelConfig,
        pairs: PairConfig,
        facts: VideoFacts,
        *,
        dtype: DTypeLike,
        rngs: nnx.Rngs,
    ) -> None:
        self.predicates, self.depth = facts.vocabulary.predicates, pairs.layers
        self.rates = pairs.input_dropout, pairs.encoder_dropout, pairs.dropout
        self.encoder = Encoder(config, facts, dtype=dtype, rngs=rngs)
        dim, linear = pairs.dim, functools.partial(nnx.Linear, dtype=dtype, rngs=rngs)
        self.geometry = linear(FEATURE_DIM + 1, dim)
        self.objects = linear(4 * config.dim, dim)
        self.classes = nnx.Param(
            0.5 * jax.random.normal(rngs(), (2, len(facts.vocabulary.classes), dim))
        )
        self.blocks = stacked(lambda rngs: Block(dim, dtype=dtype, rngs=rngs), pairs.layers, rngs)
        self.norm = nnx.LayerNorm(dim, dtype=dtype, rngs=rngs)
        small, rare = (
            nnx.initializers.normal(0.1 * dim**-0.5),
            nnx.initializers.constant(FIRST_LOGIT),
        )
        self.by_predicate = linear(dim, len(self.predicates), kernel_init=small, bias_init=rare)
        self.by_word = linear(dim, len(shared_words(self.predicates)), kernel_init=small)

    def __call__(
        self,
        tracklets: Tracklets,
        trajectories: Trajectories,
        pairs: Int[Array, "window role"],
        windows: Float[Array, "window 2"],
        seeds: Int[Array, " window"] | None = None,
    ) -> Float[Array, "window predicate"]:
        """Logits. `seeds` turn dropout on."""
        features, context, _ = self.encoder(tracklets)
        identity = jnp.einsum("tc,rcd->rtd", tracklets.probabilities, self.classes[...])

        def classify(pair: Array, window: Array, seed: Array | None) -> Array:
            drop, (input_rate, encoder_rate, rate) = dropout(seed), self.rates
            spans, probabilities = trajectories.frames[pair], tracklets.probabilities[pair]
            boxes = jax.vmap(lambda k, span: window_boxes(trajectories.boxes, k, span, window))(
                pair, spans
            )
            geometry = pair_features(boxes, trajectories.aspect[0])
            x = self.geometry(jnp.append(drop(geometry, input_rate), probabilities.prod(0).sum()))

            progress = (window.mean() - spans[:, 0]) / jnp.maximum(spans[:, 1] - spans[:, 0], 1)
            point = (progress * features.shape[1]).astype(int).clip(0, features.shape[1] - 1)
            objects = jnp.concatenate([features[pair, point], context[pair]], axis=-1).ravel()
            x += self.objects(drop(objects, encoder_rate))
            x += (identity[0, pair[0]] + identity[1, pair[1]]).astype(x.dtype)

            for k in range(self.depth):
                x = jax.tree.map(lambda w, k=k: w[k], self.blocks)(x, lambda y: drop(y, rate))
            x = drop(self.norm(x), rate)
            by_word = self.by_word(x).astype(jnp.float32) @ _word_table(self.predicates)
            return self.by_predicate(x).astype(jnp.float32) + by_word

        return jax.vmap(classify)(pairs, windows, seeds)
