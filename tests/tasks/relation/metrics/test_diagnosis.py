import numpy as np
import pytest
from scipy import stats

from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.metrics.bootstrap import intervals, paired_comparison
from vrdjax.tasks.relation.metrics.ceiling import reachable
from vrdjax.tasks.relation.metrics.diagnosis import Diagnosis
from vrdjax.tasks.relation.metrics.relation import Tally


def still(category, x, begin=0, end=100):
    return Tracklet(category, begin, np.tile([x, 0.0, x + 99, 99], (end - begin, 1)))


DOG, BALL = still("dog", 0), still("ball", 300)
CHASE, WATCH = Relation(DOG, "chase", BALL, 0, 40), Relation(DOG, "watch", BALL, 0, 40)


@pytest.mark.parametrize(
    ("fault", "guess", "mended"),
    [
        ("duplicate", Relation(DOG, "watch", BALL, 0, 39, 0.5), 50),
        ("wrong_span", Relation(DOG, "chase", BALL, 0, 100, 0.5), 100),
        ("poor_localisation", Relation(still("dog", 60), "chase", BALL, 0, 40, 0.5), 100),
        ("wrong_class", Relation(still("cat", 0), "chase", BALL, 0, 40, 0.5), 100),
        ("wrong_predicate", Relation(DOG, "bite", BALL, 0, 40, 0.5), 100),
        ("other", Relation(still("dog", 900), "chase", BALL, 0, 40, 0.5), 50),
    ],
)
def test_each_kind_of_false_positive(fault, guess, mended):
    diagnosis = Diagnosis()
    diagnosis.add([CHASE, WATCH], [guess, WATCH], [DOG, BALL])
    diagnosis.add([], [guess], [])  # a video with no true relation does not count
    summary = diagnosis.summary()
    for name, row in summary["false_positives"].items():
        assert row == {"count": name == fault, "mAP_if_mended": mended if name == fault else 50}
    assert summary["predicates"]["watch"] == {"count": 1, "AP": 100, "R@50": 100, "R@100": 100}
    assert summary["mean_recall"] == {"mR@50": 50, "mR@100": 50}


def test_the_recall_ceiling():
    assert reachable(CHASE, [DOG, BALL]) == (True, False)
    assert reachable(CHASE, [still("dog", 0, 0, 60), BALL]) == (True, True)
    assert reachable(CHASE, [still("dog", 0, 0, 25), still("ball", 300, 15, 40)]) == (False, False)
    assert reachable(CHASE, [still("cat", 0), BALL]) == (False, False)


def tallies(precisions):
    return [Tally(1, each, [0, 0], [0, 0, 0], {}) for each in precisions]


def test_intervals_and_pairing_agree_with_the_t_distribution():
    rng = np.random.default_rng(0)
    theirs = rng.random(200)
    ours = theirs + rng.normal(0.005, 0.05, 200)
    expected = stats.ttest_1samp(100 * ours, 0).confidence_interval()
    assert intervals(tallies(ours))["mAP"] == pytest.approx(expected, abs=0.4)
    paired, test = (
        paired_comparison(tallies(ours), tallies(theirs)),
        stats.ttest_rel(100 * ours, 100 * theirs),
    )
    assert paired["mAP"]["interval"] == pytest.approx(test.confidence_interval(), abs=0.07)
    assert paired["mAP"]["p"] == pytest.approx(test.pvalue, abs=0.06)
    assert paired["R@50"] == {"difference": 0, "interval": [0, 0], "p": 1}
