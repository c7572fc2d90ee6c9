import numpy as np
import pytest
from vrdjax.data_prep import scenes as park

import vrdjax
from vrdjax.structures import Relation, Stretch, Vocabulary
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.pairs.examples import LabelledPairs
from vrdjax.tasks.relation.pairs.strips import Timeline


def test_a_window_is_labelled_with_the_relations_that_hold_at_its_middle():
    rising = np.arange(90.0)[:, None] + [0, 0, 9, 9]
    dog, cat = vrdjax.Tracklet("dog", 0, rising), vrdjax.Tracklet("cat", 0, rising + 1)
    relations = Relation(dog, "a", cat, 0, 40), Relation(cat, "b", dog, 30, 90)
    stretch, vocabulary = Stretch(20, 70, ((0, 0), (1, 1))), Vocabulary(("cat", "dog"), ("a", "b"))
    video = vrdjax.Video("v", 100, 100, 90, (dog, cat), 30, (dog, cat), relations)
    timeline = Timeline(video, RelationConfig(), VideoMetadata(vocabulary), np.eye(2))
    windows = LabelledPairs(video, stretch, timeline, vocabulary).drawn(
        300, np.random.default_rng(0)
    )
    middles = 100 * windows.strips.boxes[:, 0, 0, :, 0].mean(axis=-1) + 0.5
    assert 20 <= middles.min() < 21 < 69 < middles.max() <= 70
    np.testing.assert_array_equal(windows.truth[:, 0, 0], np.c_[middles < 40, middles < 0])
    np.testing.assert_array_equal(windows.truth[:, 0, 1], np.c_[middles < 0, middles >= 30])


@pytest.mark.slow
def test_appearance_is_used_where_only_it_decides(tmp_path):
    """Whether a waiting animal watches shows in its appearance alone."""
    vrdjax.prepare("scenes", tmp_path / "records", count=400)
    settings = {
        "data.dir": tmp_path / "records",
        "data.test_split": "",
        "data.validation_split": "",
    }
    small = {"train.steps": 400, "train.batch_size": 16, "pairs.dim": 64, "pairs.dropout": 0.1}
    vrdjax.train("vidvrd_best", tmp_path / "run", settings | small)

    watching, waiting = [], []
    videos = map(park.generate, range(1000, 1060))
    for video, found in vrdjax.load(tmp_path / "run" / "export").predict_videos(
        videos, challenge=True
    ):
        score = {(r.subject, r.predicate, r.object): r.score for r in reversed(found)}
        true = {(r.subject, r.predicate, r.object) for r in video.relations}
        for subject, predicate, target in true:
            if predicate.startswith("waits"):
                key = subject, "watches", target
                (watching if key in true else waiting).append(score.get(key, 0))
    assert np.mean(np.array(watching)[:, None] > waiting) > 0.95


@pytest.mark.parametrize(
    ("split", "tracklets", "least"), [("test", False, 47), ("test[::2]", True, 33.5)]
)
def test_the_shipped_models_accuracy(tmp_path, vidvrd_zip, split, tracklets, least):
    if tracklets:
        source = {
            "tracklets": vidvrd_zip.parent / "detected_tracklets.json",
            "annotations": vidvrd_zip,
        }
    else:
        vrdjax.prepare("vidvrd", tmp_path / "records", annotations=vidvrd_zip)
        source = {"data": tmp_path / "records", "split": split}
    vrdjax.predict("vidvrd-boxes", tmp_path / "found.json", **source)
    assert vrdjax.evaluate(vidvrd_zip, split, tmp_path / "found.json")["mAP"] > least
