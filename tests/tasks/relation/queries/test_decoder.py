"""The fast decoder against the paper's equations, written out."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from vrdjax.nn.roi_pool import MaxPool
from vrdjax.tasks.relation.queries.decoder import RoIValues, log_role_attention, temporal_anchors

POINTS, BINS, DIM = 12, 7, 4
SPANS = np.array([[0.0, 1.0], [0.55, 0.9], [0.05, 0.3]], np.float32)
SLOTS = np.array([[-0.2, 0.41], [0.33, 0.78], [0.62, 0.64], [0.0, 1.3]], np.float32)


def roi_features(features, span, slot):
    """Eq. 2."""
    begin, end = max(span[0], slot[0]), min(span[1], slot[1])
    if begin >= end:
        return jnp.zeros((BINS, DIM))
    start, stop = (round(POINTS * (t - span[0]) / (span[1] - span[0]), 4) for t in (begin, end))
    region = features[math.floor(start) : math.ceil(stop)]
    size = len(region)
    bins = [region[k * size // BINS : math.ceil((k + 1) * size / BINS)] for k in range(BINS)]
    return jnp.stack([each.max(axis=0) for each in bins])


def literal(module, features, attention):
    """Eq. 3, and the product in eq. 6."""
    values = [
        [
            module.mlp(roi_features(f, span, slot).ravel())
            for f, span in zip(features, SPANS, strict=True)
        ]
        for slot in SLOTS
    ]
    return jnp.einsum("rqt,qtd->rqd", attention, jnp.array(values))


def fast(module, features, attention):
    return module(jax.vmap(module.pool.tabulate)(features), SPANS, SLOTS, attention)


def test_values_and_gradients_equal_the_literal_equations():
    rng = np.random.default_rng(0)
    module = RoIValues(MaxPool(POINTS, BINS), DIM, 6, dtype=jnp.float32, rngs=nnx.Rngs(0))
    module = jax.tree.map(lambda x: rng.normal(size=x.shape).astype(np.float32), module)
    inputs = module, rng.normal(size=(3, POINTS, DIM)), rng.random((2, 4, 3))
    direction = jnp.array(rng.normal(size=(2, 4, DIM)))

    def with_gradients(function):
        values, backward = jax.vjp(function, *inputs)
        return jax.tree.leaves((values, backward(direction)))

    expected, found = (jax.jit(with_gradients, static_argnums=0)(each) for each in (literal, fast))
    assert len(found) == 7
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_role_attention_is_equation_5():
    scores = np.random.default_rng(0).normal(size=(2, 3, 5))
    real = np.exp(scores[..., :4])
    expected = real / real.sum(axis=2, keepdims=True) * real / real.sum(axis=0)
    found = np.exp(log_role_attention(scores, np.arange(5) < 4))
    np.testing.assert_allclose(found[..., :4], expected, atol=1e-6)
    assert not found[..., 4].any()


def test_anchors_are_section_4_2s():
    expected = [(c / 16, d / 12) for c in range(1, 17) for d in range(1, 13)]
    np.testing.assert_allclose(temporal_anchors(16, 12), expected, atol=1e-6)
