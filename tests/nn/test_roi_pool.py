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


@pytest.fixture(params=["cpu", "gpu"])
def backend(request, monkeypatch):
    """Each has its own tables, and its own gradient of reading them."""
    monkeypatch.setattr(jax, "default_backend", lambda: request.param)


@pytest.mark.parametrize(("points", "bins"), [(32, 7), (8, 7), (5, 2), (3, 4), (2, 1)])
def test_max_pooling_of_every_region(backend, points, bins):
    features = np.random.default_rng(0).normal(size=(points, 3)).astype(np.float32)
    edges = np.transpose(np.triu_indices(points + 1, k=1))
    expected = [literal_max_pool(features, start, stop, bins) for start, stop in edges]
    pool = jax.jit(lambda *arrays: pooled(MaxPool(points, bins), *arrays))
    for inset in (0, 0.3):
        regions = (edges + np.array([inset, -inset])) / points
        np.testing.assert_array_equal(pool(features, regions), expected)
    np.testing.assert_array_equal(
        max_pool(features, bins), literal_max_pool(features, 0, points, bins)
    )


def test_a_maximum_gets_the_gradient_of_each_bin_that_it_wins(backend):
    features = np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32)
    edges = np.transpose(np.triu_indices(10, k=1))
    maxima = np.concatenate([literal_max_pool(features, *each, 4) for each in edges])
    regions = np.concatenate([edges / 9, [[0.5, 0.5]]])
    found = jax.jit(jax.grad(lambda x: pooled(MaxPool(9, 4), x, regions).sum()))(features)
    np.testing.assert_array_equal(found, (features[:, None] == maxima).sum(axis=1))


def test_average_pooling_integrates():
    features = np.random.default_rng(0).normal(size=(10, 3)).astype(np.float32)
    fine = np.repeat(features, 10, axis=0)[13:76].reshape(7, -1, 3).mean(axis=1)
    found = pooled(AveragePool(10, 7), features, jnp.array([[0.13, 0.76]]))
    np.testing.assert_allclose(found[0], fine, atol=1e-5)


@pytest.mark.parametrize("pool", [MaxPool(8, 3), MaxPool(2, 1), AveragePool(8, 3)])
def test_an_empty_region_is_zeros(backend, pool):
    assert not pooled(
        pool, jnp.ones((pool.points, 2)), jnp.array([[0, 0], [0.3, 0.3], [1, 1]])
    ).any()
