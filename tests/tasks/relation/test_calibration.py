import numpy as np
import pytest
from scipy.special import expit

from vrdjax.structures import Relation, Stretch, Tracklet, Video, Vocabulary
from vrdjax.tasks.relation.calibration import calibrated, fitted, uncalibrated
from vrdjax.tasks.relation.timing import learnt_timing


def test_overconfident_scores_become_probabilities():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, 20_000)
    hits = rng.random(len(logits)) < expit(0.5 * logits - 1)
    line = fitted(expit(logits), hits, hits.sum())
    assert (line.slope, line.shift) == pytest.approx((0.5, -1), abs=0.05)
    assert 0.2 < line.threshold < 0.35  # half of the best F1, for true probabilities
    assert calibrated(np.array(uncalibrated(0.4, line)), line) == pytest.approx(0.4)


@pytest.mark.parametrize("labelled", [1, 600])
def test_how_long_a_predicate_lasts_is_learnt_even_from_brief_stretches_of_labels(labelled):
    rng, dog = np.random.default_rng(0), Tracklet("dog", 0, np.zeros((30 * 60_000, 4)))
    edges = (30 * rng.exponential(5, 8000)).cumsum().astype(int).reshape(-1, 2)
    videos = []
    for begin in range(0, edges.max() - 18_000, 30 * labelled + 150):
        end = begin + 30 * labelled
        spans = edges[(edges[:, 0] < end) & (edges[:, 1] > begin)].clip(begin, end).tolist()
        relations = tuple(Relation(dog, "a", dog, *span) for span in spans if span[0] < span[1])
        videos.append(Video("v", 9, 9, dog.end, (), 30, (), relations, (Stretch(begin, end, ()),)))
    assert learnt_timing(videos, Vocabulary((), ("a",))).mean[0] == pytest.approx(5, rel=0.15)
