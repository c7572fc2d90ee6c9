import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from vrdjax.nn.roi_pool import AveragePool, MaxPool, max_pool


def literal_max_pool(features, start, stop, bins):
    length = (stop - start) / bins
    edges = [
        (math.floor(k * length + 1e-9), math.ceil((k + 1) * length - 1e-9)) for k in range(bins)
    ]
    return np.stack([features[start + first : start + last].max(axis=0) for first, last in edges])


def pooled(pool, features, regions):
    return jnp.stack(pool.read(pool.tabulate(features), regions), axis=1)


@pytest.mark.parametrize(("points", "bins"), [(32, 7), (8, 7), (5, 2), (3, 4)])
def test_max_pooling_of_every_region(points, bins):
    features = np.random.default_rng(0).normal(size=(points, 3)).astype(np.float32)
    edges = np.transpose(np.triu_indices(points + 1, k=1))
    expected = [literal_max_pool(features, start, stop, bins) for start, stop in edges]
    for inset in (0, 0.3):
        regions = (edges + np.array([inset, -inset])) / points
        found = jax.jit(pooled, static_argnums=0)(MaxPool(points, bins), features, regions)
        np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(
        max_pool(features, bins), literal_max_pool(features, 0, points, bins)
    )


def test_average_pooling_integrates():
    features = np.random.default_rng(0).normal(size=(10, 3)).astype(np.float32)
    fine = np.repeat(features, 10, axis=0)[13:76].reshape(7, -1, 3).mean(axis=1)
    found = pooled(AveragePool(10, 7), features, jnp.array([[0.13, 0.76]]))
    np.testing.assert_allclose(found[0], fine, atol=1e-5)


@pytest.mark.parametrize("pool", [MaxPool(8, 3), AveragePool(8, 3)])
def test_an_empty_region_is_zeros(pool):
    assert not pooled(pool, jnp.ones((8, 2)), jnp.array([[0, 0], [0.3, 0.3], [1, 1]])).any()
