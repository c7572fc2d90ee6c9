import json

import jax
import numpy as np
import pytest

import vrdjax
from benchmarks import stand_ins
from tests import support
from tests.support import NETWORKS, run
from vrdjax.records.folder import Records
from vrdjax.tasks.qa.data import read_questions
from vrdjax.tasks.shared.choices import read_choices
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.state import AbstractModel

TINY = {
    "text.pretrained": NETWORKS / "bert",
    "backbone.pretrained": NETWORKS / "dinov2",
    "backbone.layers": 1,
    "backbone.frozen_layers": 0,
    "video.clips": 2,
    "video.size": 12,
    "model.tokens": 14,
    "inference.clips": 3,
    "data.inference_batch": 2,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qa")
    stand_ins.questions(folder, 4)
    run(
        "prepare",
        "trafficqa",
        "--annotations",
        folder,
        "--videos",
        folder / "videos",
        "--frames",
        5,
        "--out",
        folder / "records",
    )
    return folder


def test_every_command(folder):
    scores = support.train_and_resume(
        "trafficqa", folder / "run", TINY | {"data.dir": folder / "records"}
    )
    truth = "--task", "qa", "--annotations", folder
    found = support.scores_of_commands(
        folder / "run/export", folder / "records", folder / "out.csv", *truth
    )
    assert found == scores and set(scores["by_type"]) == {"A", "U"}
    assert (folder / "out.csv").read_text().startswith("record_id,predicted_answer\n1,")
    run("export", "--workdir", folder / "run", "--out", folder / "model", "--stablehlo")

    vrdjax.prepare("trafficqa", folder / "words", annotations=folder)
    with pytest.raises(vrdjax.InputError, match="prepare the records with --videos"):
        vrdjax.load(folder / "model").predict_records(folder / "words", "test")


def logits_of(records, **settings):
    task = support.task_for(records, "trafficqa", **TINY | settings)
    weights, abstract = jax.device_put(support.noisy_weights(task)), AbstractModel(task)
    inputs = TrainingBatches(task, Records(records))(0).inputs
    return jax.jit(lambda inputs: abstract(weights)(inputs, None)), inputs


def test_options_are_scored_apart_from_features(folder, tmp_path):
    for video in (folder / "videos").iterdir():
        np.save(tmp_path / f"{video.name}.npy", np.random.default_rng(0).normal(size=(4, 10, 6)))
    vrdjax.prepare("trafficqa", tmp_path / "records", annotations=folder, features=tmp_path)
    logits, inputs = logits_of(tmp_path / "records")
    assert inputs.clips.shape[1:] == (2, 2, 6)
    backwards = {name: getattr(inputs, name)[:, ::-1] for name in ("words", "segments", "valid")}
    np.testing.assert_allclose(
        logits(inputs._replace(**backwards))[:, ::-1], logits(inputs), atol=1e-5
    )
    assert np.abs(logits(inputs._replace(clips=-inputs.clips)) - logits(inputs)).max() > 1e-4
    padded = inputs._replace(words=np.where(inputs.valid, inputs.words, 5))
    np.testing.assert_allclose(logits(padded), logits(inputs), atol=1e-5)


def test_question_only_is_given_no_video(folder):
    assert logits_of(folder / "records", **{"model.question_only": True})[1].clips is None


def test_the_official_sample_never_gets_an_empty_option(real_data, tmp_path):
    sample = real_data / "trafficqa" / "annotation_sample.jsonl"
    run("prepare", "trafficqa", "--annotations", sample, "--out", tmp_path / "records")
    vrdjax.train(
        "trafficqa",
        tmp_path / "run",
        {k: v for k, v in TINY.items() if k[:4] in ("text", "mode")}
        | {"data.dir": tmp_path / "records", "train.steps": 2},
    )
    model = vrdjax.load(tmp_path / "run/export")
    for name in ("out.json", "out.csv"):
        vrdjax.predict(model, tmp_path / name, data=tmp_path / "records", split="train")
        assert vrdjax.evaluate(sample, "train", tmp_path / name, "qa")["by_type"]["U"]["count"] == 3
    found = json.loads((tmp_path / "out.json").read_text())
    for question in read_questions(sample):
        probabilities = found[question.id]["probabilities"]
        assert set(probabilities) == {str(k) for k, option in enumerate(question.options) if option}
        assert sum(probabilities.values()) == pytest.approx(1)
    assert read_choices(sample.with_name("submission_example.csv"))["6"] == "3"
