import json
import lzma

import pytest

import vrdjax
from tests.support import annotation, save, track
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.evaluate import unseen_triplets


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("annotated_relations.json.xz", "relation"),
        ("detected_relations.json.xz", "relation"),
        ("third_party_one_video.json", "relation"),
        ("detected_objects.json.xz", "object"),
        ("vidor_actions.json.xz", "action"),
    ],
)
def test_scores_equal_the_official_evaluators(tmp_path, real_data, vidvrd_zip, name, task):
    data = (real_data / "scores" / name).read_bytes()
    (tmp_path / "p.json").write_bytes(lzma.decompress(data) if name.endswith("xz") else data)
    source = (real_data / "vidor", "validation") if task == "action" else (vidvrd_zip, "test")
    scores = vrdjax.evaluate(*source, tmp_path / "p.json", task, not name.startswith("annotated"))
    for key, official in json.loads((real_data / "scores/official.json").read_text())[name].items():
        ours = {name: scores[key][name] for name in official} if key == "zero_shot" else scores[key]
        assert ours == pytest.approx(official, abs=1e-3)


def test_vidvrd_has_its_published_unseen_triplets(vidvrd_zip):
    assert len(unseen_triplets(Annotations(vidvrd_zip), "test")) == 258


def relation(predicate, score, end=6):
    dog, ball = (list(track(x=x, frames=range(end))["trajectory"].values()) for x in (10, 100))
    triplet = ["dog", predicate, "ball"]
    return {
        "triplet": triplet,
        "score": score,
        "duration": [0, end],
        "sub_traj": dog,
        "obj_traj": ball,
    }


@pytest.fixture
def labels(tmp_path):
    for name in "ab":
        save(tmp_path / "set" / "test" / f"{name}.json", annotation(name))
    return tmp_path / "set"


def test_a_worked_example(tmp_path, labels):
    # Too short by a frame; then exactly half, which hits; then its duplicate.
    found = [
        relation("chase", 3, 2),
        relation("bite", 2),
        relation("chase", 1, 3),
        relation("chase", 0),
    ]
    path = save(tmp_path / "p.json", {"a": found})
    expected = {"mAP": 100 / 3, "R@50": 100, "R@100": 100, "P@1": 100, "P@5": 50, "P@10": 50}
    expected |= {"mR@50": 100, "mR@100": 100}
    assert vrdjax.evaluate(labels, "test", path, only_predicted=True) == pytest.approx(expected)
    assert vrdjax.evaluate(labels, "test", path, videos=["a"]) == pytest.approx(expected)
    assert vrdjax.evaluate(labels, "test", path)["mAP"] == pytest.approx(100 / 6)


def test_no_predictions_score_zero(tmp_path, labels):
    path = save(tmp_path / "p.json", {"results": {}})
    for task in ("relation", "object", "action"):
        assert set(vrdjax.evaluate(labels, "test", path, task).values()) == {0}


def test_position_map_ignores_classes(tmp_path, labels):
    path = save(tmp_path / "p.json", {"a": [track("dog", 10), track("cat", 100)]})
    scores = vrdjax.evaluate(labels, "test", path, "object", only_predicted=True)
    assert scores == pytest.approx({"mAP": 50, "position_mAP": 100})


def test_frame_level_ap(tmp_path, labels):
    # The dog's six boxes: two found, two found again, two misplaced, and then one more found.
    dogs = [(10, [0, 1], 0.9), (10, [0, 1], 0.8), (50, [2, 3], 0.7), (11, [2, 99], 0.6)]
    found = [track("dog", x, frames, score=score) for x, frames, score in dogs]
    scores = vrdjax.evaluate(labels, "test", save(tmp_path / "p.json", {"a": found}), "frame", True)
    assert scores["AP"] == pytest.approx({"ball": 0, "dog": 100 * (2 + 3 / 7) / 6})
