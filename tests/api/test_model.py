import dataclasses
import json
import shutil

import jax
import numpy as np
import pytest
from vrdjax.data_prep.scenes import generate

import vrdjax
from tests.support import noisy_weights, save, task_for, track
from vrdjax.errors import InputError
from vrdjax.tasks.relation.pairs.strips import Timeline
from vrdjax.training.export import write_export
from vrdjax.training.inference import Predictor
from vrdjax.training.stablehlo import serialized_inference
from vrdjax.training.state import AbstractModel

VIDEO = generate(7)


@pytest.fixture(scope="module")
def model(finished_run):
    return vrdjax.load(finished_run / "export")


def test_an_export_stands_alone(tmp_path, finished_run, scenes, model):
    run = shutil.copytree(finished_run, tmp_path / "run")
    assert vrdjax.export(run, tmp_path / "model") == 60
    shutil.rmtree(run)
    moved = shutil.move(tmp_path / "model", tmp_path / "moved")
    assert str(scenes) not in (tmp_path / "moved" / "manifest.json").read_text()
    expected = [(str(each), each.score) for each in model.predict(VIDEO)]
    assert expected
    assert [(str(each), each.score) for each in vrdjax.load(moved).predict(VIDEO)] == expected


def assert_serialized_equals(data, task, relations):
    exported = jax.export.deserialize(bytearray(data))
    for batch, tracklets in [(1, 5), (3, 9)]:
        arrays = task.collate([task.head.inference_example(VIDEO)] * batch, tracklets)
        inputs = {name: x for part in arrays if part for name, x in part._asdict().items()}
        scores = exported.call(inputs)["score"][-1]
        np.testing.assert_allclose(
            scores[np.isfinite(scores)], [r.score for r in relations], atol=1e-5
        )


def test_stablehlo_takes_any_batch_and_tracklet_count(tmp_path, finished_run, model):
    vrdjax.export(finished_run, tmp_path / "model", stablehlo=True)
    data = (tmp_path / "model" / "infer.stablehlo").read_bytes()
    assert_serialized_equals(data, model.members[0].task, model.predict(VIDEO))


def test_stablehlo_of_the_pair_head(scenes):
    task = task_for(scenes, "vidvrd_best", pairs__dim=8)
    weights = noisy_weights(task)
    data = serialized_inference(task, AbstractModel(task), weights)
    classes = np.eye(len(VIDEO.tracklets), len(task.vocabulary.classes), dtype=np.float32)
    strips = Timeline(VIDEO, task.config, task.metadata, classes).strips(
        np.array([[0, 1]] * 4), np.full((4, 4), 50.0)
    )
    given = {name: each for name, each in strips._asdict().items() if each is not None}
    logits = jax.export.deserialize(bytearray(data)).call(given)["logits"]
    np.testing.assert_allclose(logits, Predictor(task, weights)(strips).logits, atol=1e-4)


def test_an_ensemble_of_one_model_twice_is_that_model(finished_run, model):
    twice = vrdjax.load(finished_run / "export", finished_run / "export").predict(VIDEO)
    assert list(map(str, twice)) == list(map(str, model.predict(VIDEO)))


def test_a_tracklet_file_names_every_video_and_what_was_dropped(tmp_path, model, capsys):
    videos = {"a": [track("Dog"), track("ball", 90), track("okapi")], "b": [track()], "c": []}
    vrdjax.predict(
        model, tmp_path / "out.json", tracklets=save(tmp_path / "t.json", videos), size=(320, 240)
    )
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert (results["b"], results["c"]) == ([], [])
    assert {name for each in results["a"] for name in each["triplet"][::2]} == {"dog", "ball"}
    assert "okapi (1)" in capsys.readouterr().err


def test_only_unknown_classes_are_an_error_that_writes_nothing(tmp_path, model):
    path = save(tmp_path / "t.json", [track("okapi")])
    with pytest.raises(InputError, match="no tracklet has a known class"):
        vrdjax.predict(model, tmp_path / "out.json", tracklets=path, size=(320, 240))
    assert list(tmp_path.iterdir()) == [path]


def test_data_without_the_models_features_is_refused(tmp_path, scenes):
    task = task_for(scenes)
    write_export(tmp_path / "model", task, noisy_weights(task), 0, {})
    vrdjax.prepare("vidor-shaped", tmp_path / "records", count=1, appearance_dim=0)
    model = vrdjax.load(tmp_path / "model")
    with pytest.raises(InputError, match="16 wide, and these records have none"):
        model.predict_records(tmp_path / "records", "validation")
    with pytest.raises(InputError, match="has no appearance features"):
        model.predict(save(tmp_path / "t.json", [track()]), size=(320, 240))


@pytest.mark.parametrize(
    ("boxes", "message"),
    [([[9, 9, 1, 1]], "inverted"), ([[np.nan] * 4], "not a place"), ([1, 2, 3, 4], "shape")],
)
def test_a_video_made_in_python_is_checked(model, boxes, message):
    video = dataclasses.replace(VIDEO, tracklets=(vrdjax.Tracklet("dog", 0, boxes),))
    with pytest.raises(InputError, match=message):
        model.predict(video)


def test_damaged_weights_are_refused(tmp_path, finished_run):
    copy = shutil.copytree(finished_run / "export", tmp_path / "model")
    (copy / "weights.safetensors").write_bytes((copy / "weights.safetensors").read_bytes()[:-4])
    with pytest.raises(InputError, match="damaged"):
        vrdjax.load(copy)
