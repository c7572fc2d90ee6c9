"""`torchreid.npz` has generated distances, and what torchreid's functions gave for them."""

import pathlib

import numpy as np
import pytest

import vrdjax
from vrdjax.tasks.reid import reranking
from vrdjax.tasks.reid.metrics import retrieval_scores

PEER = np.load(pathlib.Path(__file__).with_name("torchreid.npz"))
QUERIES = 12


def test_map_and_cmc_equal_torchreid():
    labels = [PEER[key].astype(str).tolist() for key in ("identities", "cameras")]
    query, gallery = (
        [each[part] for each in labels] for part in (slice(QUERIES), slice(QUERIES, None))
    )
    expected = 100 * np.array([PEER["mAP"], *PEER["cmc"][[0, 4, 9, 19]]])
    assert list(retrieval_scores(PEER["noisy"], query, gallery).values()) == pytest.approx(expected)


@pytest.mark.parametrize("block", [1 << 22, 500])
@pytest.mark.parametrize("settings", [(20, 6, 0.3), (4, 4, 0.45), (5, 1, 0.0)])
def test_reranking_equals_torchreid(settings, block, monkeypatch):
    monkeypatch.setattr(reranking, "BLOCK", block)
    squared = PEER["distances"] ** 2
    found = reranking.reranked(squared.__getitem__, QUERIES, len(squared), *settings)
    np.testing.assert_allclose(found, PEER["reranked {} {} {}".format(*settings)], atol=1e-6)


def test_reranking_stands_identical_pictures_and_a_tiny_gallery():
    for total in (3, 40):
        same = reranking.between_unit_vectors(np.ones((total, 1), np.float32))
        assert np.isfinite(reranking.reranked(same, 1, total)).all()


def test_a_tie_and_an_unranked_match_earn_nothing():
    query, gallery = (["a"], [""]), (["a", "b", "", "a"], [""] * 4)
    assert retrieval_scores(np.zeros((1, 4)), query, gallery)["mAP"] == pytest.approx(
        100 * (1 / 3 + 2 / 4) / 2
    )
    assert retrieval_scores(np.array([[0, 1, 2, np.inf]]), query, gallery)["mAP"] == 50
    assert retrieval_scores(np.zeros((1, 4)), ([""], [""]), gallery) == {}


def test_query_expansion_is_the_literal_weighted_mean():
    points = np.random.default_rng(0).normal(1, 1, (30, 5)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    for point, found in zip(points, reranking.expanded(points, 4), strict=True):
        total = sum(
            (point @ other) ** 3 * other for other in points[np.argsort(-points @ point)[:4]]
        )
        np.testing.assert_allclose(found, total / np.linalg.norm(total), atol=1e-5)


def test_pooling_averages_the_rows_of_a_group():
    pooled = reranking.pooled(np.array([[1.0, 2], [5, 5], [3, 6]]), ["a", "b", "a"])
    assert pooled.tolist() == [[2, 4], [5, 5], [2, 4]]


@pytest.mark.parametrize("camera", [1, 2])
def test_person_zero_counts_and_so_does_data_from_one_camera(tmp_path, camera):
    query, gallery = ([f"000{k}_c{c}_{k}.jpg" for k in (0, 1)] for c in (1, camera))
    for folder, names in [("query", query), ("bounding_box_test", gallery)]:
        (tmp_path / folder).mkdir()
        for name in names:
            (tmp_path / folder / name).touch()
    np.savez(tmp_path / "d.npz", query=query, gallery=gallery, distances=[[0.9, 0.1], [0.9, 0.1]])
    scores = vrdjax.evaluate(tmp_path, "test", tmp_path / "d.npz", "reid")
    assert (scores["mAP"], scores["rank-1"]) == (75, 50)
