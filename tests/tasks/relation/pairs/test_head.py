import dataclasses

import numpy as np
import pytest
from vrdjax.data_prep import scenes as park
from vrdjax.data_prep import vidor_shaped

import vrdjax
from tests.tasks.relation.test_augmentation import STRETCH, VIDEO, VOCABULARY
from vrdjax.tasks.relation.augmentation import training_clip
from vrdjax.tasks.relation.config import AugmentConfig, PairConfig
from vrdjax.tasks.relation.pairs.batch import training_windows


def test_a_window_is_labelled_with_the_relations_that_cover_it():
    rng = np.random.default_rng(0)
    clip = training_clip(VIDEO, STRETCH, VOCABULARY, AugmentConfig(), rng)
    windows = training_windows(clip, 3, PairConfig(window=10, windows_per_clip=300), rng)
    begin, is_forward = windows.frames[:, 0], windows.pair[:, 0] == 0
    assert set(begin) == set(range(31))
    np.testing.assert_array_equal(windows.pair.sum(axis=1), 1)
    np.testing.assert_array_equal(windows.truth[:, 1], is_forward & (begin <= 23))  # frames 0 to 30
    np.testing.assert_array_equal(windows.truth[:, 0], ~is_forward & (begin >= 17))  # 20 to 40


def test_appearance_is_used_where_only_it_decides(tmp_path):
    """Whether a waiting animal watches shows in its appearance alone."""
    vrdjax.prepare("scenes", tmp_path / "records", count=400)
    settings = {
        "data.dir": tmp_path / "records",
        "data.buckets": 4,
        "data.test_split": "",
        "data.validation_split": "",
    }
    small = {"train.steps": 400, "train.batch_size": 16, "pairs.dim": 64, "pairs.dropout": 0.1}
    vrdjax.train("vidvrd_best", tmp_path / "run", settings | small)

    watching, waiting = [], []
    videos = map(park.generate, range(1000, 1060))
    for video, found in vrdjax.load(tmp_path / "run" / "export").predict_videos(videos):
        score = {(r.subject, r.predicate, r.object): r.score for r in reversed(found)}
        true = {(r.subject, r.predicate, r.object) for r in video.relations}
        for subject, predicate, target in true:
            if predicate.startswith("waits"):
                key = subject, "watches", target
                (watching if key in true else waiting).append(score.get(key, 0))
    assert np.mean(np.array(watching)[:, None] > waiting) > 0.95


def test_the_shipped_model_takes_a_long_crowded_video():
    rng = np.random.default_rng(0)
    crowd = [vidor_shaped._tracklet(rng, k, 5400, False, 0) for k in range(180)]
    tracklets = tuple(dataclasses.replace(each, category="person") for each in crowd)
    relations = vrdjax.load().predict(vrdjax.Video("crowd", 640, 480, 5400, tracklets))
    assert len(relations) == 200
    for each in relations:
        assert len(each.subject_boxes) == len(each.object_boxes) == each.end - each.begin > 0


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
