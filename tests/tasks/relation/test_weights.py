import numpy as np

from vrdjax.structures import Vocabulary
from vrdjax.tasks.relation.data.records import VideoStatistics
from vrdjax.tasks.relation.weights import from_data, transferred

VOCABULARY = Vocabulary(("cat", "dog"), ("bite", "chase"))


def test_the_bias_and_words_start_from_the_data():
    counts = [(("dog", "bite", "cat"), 1), (("dog", "chase", "cat"), 3)]
    random = {"frequency_bias": np.zeros((2, 2, 3)), "encoder/words": np.ones((2, 1))}
    statistics = VideoStatistics({"train": counts}, {"dog": [5.0]})
    weights = from_data(random, VOCABULARY, statistics, "train")
    np.testing.assert_allclose(np.exp(weights["frequency_bias"][1, 0]), [0.251, 0.751, 1], 1e-5)
    np.testing.assert_allclose(np.exp(weights["frequency_bias"][0, 1]), [0.001, 0.001, 1], 1e-5)
    assert weights["encoder/words"].tolist() == [[1], [5]]


def test_weights_follow_their_names_to_another_vocabulary():
    source = {
        "encoder/words": np.array([[1.0], [2]]),
        "classifier/second/bias": np.array([3.0, 4, 5]),
        "a": np.ones(2),
        "b": np.ones(2),
    }
    ours = {
        "encoder/words": np.zeros((2, 1)),
        "classifier/second/bias": np.zeros(4),
        "a": np.zeros(2),
        "b": np.zeros(3),
    }
    vocabulary = Vocabulary(("Dog", "fox"), ("chase", "hug", "lick"))
    weights, fresh = transferred(ours, vocabulary, source, VOCABULARY)
    assert weights["encoder/words"].tolist() == [[2], [0]]
    assert weights["classifier/second/bias"].tolist() == [4, 0, 0, 5]
    assert (weights["a"].tolist(), fresh) == ([1, 1], ["b"])
