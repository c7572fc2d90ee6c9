import itertools

import jax
import numpy as np
import pytest

from vrdjax.nn.matching import match


@pytest.mark.parametrize("matcher", ["host", "device"])
def test_matches_cost_no_more_than_any_permutation(matcher):
    rng = np.random.default_rng(0)
    cost, valid = rng.normal(size=(20, 5, 5)).astype(np.float32), rng.random((20, 5)) < 0.6
    queries = np.asarray(jax.jit(match, static_argnums=2)(cost, valid, matcher))
    for each, rows, query in zip(cost, valid, queries, strict=True):
        orders = itertools.permutations(range(5), int(rows.sum()))
        assert tuple(query[rows]) == min(orders, key=lambda order: each[rows, list(order)].sum())
        assert (query[~rows] == -1).all()


def test_costs_that_are_not_finite_still_match():
    cost = np.array([[[np.nan, 0], [np.inf, np.inf]]], np.float32)
    assert match(cost, np.ones((1, 2), bool)).tolist() == [[1, 0]]
