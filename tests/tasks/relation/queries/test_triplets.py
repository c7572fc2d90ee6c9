import jax
import numpy as np
import pytest
from scipy.special import log_softmax

from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.batch import Tracklets
from vrdjax.tasks.relation.config import InferenceConfig
from vrdjax.tasks.relation.ensemble import merge_members
from vrdjax.tasks.relation.head import Found
from vrdjax.tasks.relation.queries.model import Outputs
from vrdjax.tasks.relation.queries.triplets import top_triplets


def test_each_querys_top_ten_without_duplicates():
    rng = np.random.default_rng(0)
    log_p, pairs = log_softmax(rng.normal(size=(30, 16)), -1), rng.integers(3, size=(2, 30))
    spans, sure = np.array([[0, 0.5], [0.2, 1], [0.5, 1]]), rng.random(3)
    expected = {}
    for row, (s, o) in zip(np.exp(log_p[:, :-1]), pairs.T.tolist(), strict=True):
        if abs(s - o) == 1:  # the other pairs are one tracklet, or never meet
            for p in np.argsort(-row)[:10].tolist():
                expected[s, p, o] = max(
                    (sure[s] + row[p] + sure[o]) / 3, expected.get((s, p, o), 0)
                )

    tracklets = Tracklets(None, None, spans, None, None, sure, np.ones(3, bool))
    top = jax.jit(lambda *inputs: top_triplets(*inputs, InferenceConfig()))
    columns = [each.tolist() for each in top(Outputs(log_p, None, pairs, None), tracklets)]
    found = [((s, p, o), score) for s, p, o, score, _ in zip(*columns, strict=True) if score > -1]
    assert [key for key, _ in found] == sorted(expected, key=expected.get, reverse=True)
    assert dict(found) == pytest.approx(expected)


def test_an_ensemble_averages_equal_triplets():
    dog, cat = Tracklet("dog", 0, np.zeros((5, 4))), Tracklet("cat", 0, np.zeros((5, 4)))

    def member(**scores):
        found = [Relation(dog, name, cat, 0, 5, score) for name, score in scores.items()]
        return Found(found, found)

    merged = merge_members(
        [member(bite=0.9, chase=0.8, lick=0.1), member(chase=0.7, hug=0.3)], [0.5, 0.5]
    )
    events, ranking = ({r.predicate: r.score for r in each} for each in merged)
    assert ranking == pytest.approx({"chase": 0.75, "bite": 0.6, "hug": 0.2})
    assert events == pytest.approx({"chase": 0.75, "bite": 0.45, "hug": 0.15, "lick": 0.05})
