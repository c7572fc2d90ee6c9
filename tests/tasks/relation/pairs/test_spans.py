import itertools

import numpy as np
import pytest

from vrdjax.tasks.relation.pairs.spans import LEVELS, Curves, _match, best_spans


def first_round(*curves):
    joined = Curves(np.concatenate(curves), np.array(list(map(len, curves))))
    found = next(best_spans(joined, np.ones(len(curves))))
    return sorted(zip(*(each.tolist() for each in found), strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_a_score_is_the_sum_over_levels_of_the_runs_that_match(seed):
    rng = np.random.default_rng(seed)
    curves = [rng.choice(LEVELS, size) for size in (30, 1, 12)]
    found = first_round(*curves)
    for number, begin, end, score in found:
        expected = 0
        for low, high in zip([0, *LEVELS[1:-1]], LEVELS[1:], strict=True):
            edges = np.flatnonzero(np.diff([0, *(curves[number] >= high), 0]))
            for a, b in edges.reshape(-1, 2):
                shared = max(min(b, end) - max(a, begin), 0)
                expected += (high - low) * _match(shared / (max(b, end) - min(a, begin)))
        assert score == pytest.approx(expected, abs=1e-9)
    for before, after in itertools.pairwise(found):
        assert before[0] < after[0] or before[2] <= after[1]


def test_two_clear_runs_give_two_spans():
    found = first_round(np.array([1.0, 1, 1, 0, 0, 0, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9]))
    assert found == [(0, 0, 3, pytest.approx(1)), (0, 6, 12, pytest.approx(0.9))]


def test_smoothing_stays_within_each_curve():
    curves = Curves(np.array([0.0, 0, 9, 0, 0, 5, 5]), np.array([5, 2]))
    np.testing.assert_allclose(curves.smoothed(np.ones(2)).values, [1.5, 2, 3, 2, 1.5, 5, 5])
