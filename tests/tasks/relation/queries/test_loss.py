import itertools

import jax
import numpy as np
import pytest
from scipy.special import log_softmax

from vrdjax.tasks.relation.config import LossConfig
from vrdjax.tasks.relation.queries.loss import loss_scales, loss_sums
from vrdjax.tasks.relation.queries.model import Outputs
from vrdjax.tasks.relation.queries.targets import Targets


def test_the_loss_is_equations_8_to_10():
    rng = np.random.default_rng(0)
    counts, sizes, queries = [3, 1], [3, 2], 4
    log_p, links = log_softmax(rng.normal(size=(2, queries, 6)), -1), rng.random((2, 2, queries, 3))
    slots, spans = rng.random((2, 2, queries, 2)), rng.random((2, queries, 2))
    predicate, truth = rng.integers(5, size=(2, queries)), rng.random((2, queries, 2, 3)) < 0.4

    def cost(b, g, q):
        a, true = links[b, :, q, : sizes[b]], truth[b, g, :, : sizes[b]]
        bce = np.where(true, -np.log(a), -0.1 * np.log(1 - a)).mean()
        return -log_p[b, q, predicate[b, g]] + 30 * bce

    matched, background = [], []
    for b, count in enumerate(counts):
        orders = itertools.permutations(range(queries), count)
        best = min(orders, key=lambda order: sum(cost(b, *pair) for pair in enumerate(order)))
        for g, q in enumerate(best):
            matched.append(cost(b, g, q) + np.abs(slots[b, :, q] - spans[b, g]).sum(-1).mean())
        background += [-log_p[b, q, -1] for q in range(queries) if q not in best]

    is_target, valid = np.arange(queries) < np.c_[counts], np.arange(3) < np.c_[sizes]
    targets = Targets(predicate, truth, spans, is_target, is_target * 1.0)
    outputs = Outputs(log_p, np.log(links), np.zeros((2, 2, queries), int), slots)
    sums = jax.jit(lambda *arrays: loss_sums(*arrays, LossConfig()))(outputs, targets, valid)
    scales = loss_scales(targets, valid, LossConfig())
    found = sum(float(scales[name] * sums[name]) for name in scales)
    assert found == pytest.approx(np.mean(matched) + np.mean(background), rel=1e-4)
