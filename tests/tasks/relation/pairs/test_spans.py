import itertools

import jax.numpy as jnp
import numpy as np

from vrdjax.tasks.relation.config import InferenceConfig
from vrdjax.tasks.relation.pairs.spans import best_spans, run_chances


def test_run_chances_equal_a_sum_over_every_sequence():
    chances, persistence = np.random.default_rng(0).random(6), 0.7
    expected = np.zeros((7, 7))
    for states in itertools.product([0, 1], repeat=6):
        chance = chances[0] if states[0] else 1 - chances[0]
        for (p, q), (a, b) in zip(
            itertools.pairwise(chances), itertools.pairwise(states), strict=True
        ):
            both = persistence * min(p, q) + (1 - persistence) * p * q
            joint = [[1 - p - q + both, q - both], [p - both, both]]
            chance *= joint[a][b] / sum(joint[a])
        edges = np.flatnonzero(np.diff([0, *states, 0]))
        expected[edges[::2], edges[1::2]] += chance
    found = run_chances(jnp.array(chances), persistence)
    np.testing.assert_allclose(found, expected[np.triu_indices(7, k=1)], atol=1e-6)


def test_two_clear_runs_give_two_spans():
    chances = jnp.array([1.0, 1, 1, 0, 0, 0, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9])
    parts, scores = best_spans(chances, 1200.0, 30, InferenceConfig(persistence=1e9))
    assert (np.asarray(parts[:2]) * 12).round().tolist() == [[0, 3], [6, 12]]
    np.testing.assert_allclose(scores[:3], [1, 0.9, 0], atol=0.03)
