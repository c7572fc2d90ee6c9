"""Sentence vectors from a BERT such as MiniLM: the mean of its tokens' outputs, at unit length."""

from collections.abc import Sequence

import jax
import numpy as np
import tokenizers
from flax import nnx

from vrdjax.geometry import Floats
from vrdjax.io.json_files import read_json
from vrdjax.nn.pretrained import bert, hub

TOKENS = 16


def sentence_vectors(model: str, texts: Sequence[str]) -> Floats:
    """Of short texts: a longer one is cut to its first tokens."""
    shape = read_json(hub.model_file(model, "config.json"), bert.BertShape)
    tokenizer = tokenizers.Tokenizer.from_file(str(hub.model_file(model, "tokenizer.json")))
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding(length=TOKENS)
    graph, state = hub.load(
        model, lambda: bert.Bert(shape, dtype="float32", rngs=nnx.Rngs(0)), bert.RENAMES
    )

    @jax.jit
    def vector(state: nnx.State, words: jax.Array, valid: jax.Array) -> jax.Array:
        network: bert.Bert = nnx.merge(graph, state)
        return network(network.embedded(words, 0 * words), valid).mean(axis=0, where=valid[:, None])

    state = jax.device_put(state)
    encoded = (tokenizer.encode(text) for text in texts)
    vectors = np.stack(
        [vector(state, np.array(e.ids), np.array(e.attention_mask, bool)) for e in encoded]
    )
    unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit
