import json
import shutil

import numpy as np
import pytest

import vrdjax
from tests.support import TINY, annotation, assert_same_weights, logged, save
from vrdjax.errors import InputError
from vrdjax.io.files import as_path
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.export import read_export
from vrdjax.training.workdir import locked


@pytest.fixture
def run(tmp_path, finished_run):
    return shutil.copytree(finished_run, tmp_path / "run")


def resume(run, scenes, **changes):
    changes = {key.replace("__", "."): value for key, value in changes.items()}
    return vrdjax.train("demo", run, TINY | {"data.dir": scenes} | changes)


def test_what_a_run_leaves(finished_run):
    rows = logged(finished_run)
    assert [row["step"] for row in rows] == list(range(1, 61))
    assert np.mean([row["loss"] for row in rows[-10:]]) < 0.8 * rows[0]["loss"]
    assert json.loads((finished_run / "config.json").read_text())["train"]["steps"] == 60
    assert json.loads((finished_run / "scores.json").read_text())["mAP"] > 0
    assert next((finished_run / "tensorboard").glob("events.*")).stat().st_size > 10_000
    best = max((row["validation/mAP"], row["step"]) for row in rows if "validation/mAP" in row)[1]
    assert Checkpoints(finished_run).steps() == sorted({best, 40, 50, 60})


def test_a_finished_run_changes_nothing(run, scenes):
    before = (run / "export" / "manifest.json").stat().st_mtime_ns, logged(run)
    assert resume(run, scenes) == json.loads((run / "scores.json").read_text())
    assert ((run / "export" / "manifest.json").stat().st_mtime_ns, logged(run)) == before


def test_a_damaged_checkpoint_is_reported_and_its_steps_done_again(
    run, finished_run, scenes, capsys
):
    shutil.rmtree(run / "export")
    files = [each for each in (run / "checkpoints" / "60").rglob("*") if each.is_file()]
    largest = max(files, key=lambda each: each.stat().st_size)
    data = bytearray(largest.read_bytes())
    data[len(data) // 2] ^= 1
    largest.write_bytes(data)
    resume(run, scenes)
    assert "checkpoint 60 is damaged" in capsys.readouterr().err
    assert_same_weights(run / "export", finished_run / "export")
    assert [row["loss"] for row in logged(run)] == [row["loss"] for row in logged(finished_run)]


def test_another_model_or_other_data_is_refused_by_name(run, scenes, tmp_path):
    with pytest.raises(InputError, match=r"model\.dim was 16, and is now 32"):
        resume(run, scenes, model__dim=32)
    with pytest.raises(InputError, match="below step 60"):
        resume(run, scenes, train__steps=30)
    vrdjax.prepare("scenes", tmp_path / "other", count=110, seed=1)
    with pytest.raises(InputError, match="training data"):
        resume(run, tmp_path / "other")


def test_a_finished_run_without_checkpoints_is_not_overwritten(run, scenes):
    shutil.rmtree(run / "checkpoints")
    for change in [{"seed": 1}, {"train__steps": 70}]:
        with pytest.raises(InputError, match="holds another run"):
            resume(run, scenes, **change)


def test_a_finished_run_is_scored_again_on_another_split(run, scenes):
    assert (
        resume(run, scenes, data__test_split="test[::2]")["mAP"]
        == logged(run)[-1]["validation/mAP"]
    )


def test_a_second_run_in_one_folder_is_refused(run, scenes):
    with locked(as_path(run)), pytest.raises(InputError, match="another run is using"):
        resume(run, scenes)


def test_another_programs_folder_is_refused(tmp_path, scenes):
    save(tmp_path / "config.json", "theirs")
    with pytest.raises(InputError, match="not from vrdjax"):
        resume(tmp_path, scenes)


def test_a_diverged_run_stops_with_finite_checkpoints(tmp_path, scenes):
    with pytest.raises(InputError, match="not finite"):
        resume(
            tmp_path / "run",
            scenes,
            train__learning_rate=1e20,
            train__steps=200,
            train__evaluate_every=0,
        )
    vrdjax.export(tmp_path / "run", tmp_path / "model")
    assert all(np.isfinite(each).all() for each in read_export(tmp_path / "model")[1].values())


@pytest.mark.slow
def test_fine_tuning_on_another_vocabulary(tmp_path, finished_run):
    save(tmp_path / "set" / "train" / "a.json", annotation())
    vrdjax.prepare("vidor", tmp_path / "records", annotations=tmp_path / "set")
    source = finished_run / "export"
    resume(
        tmp_path / "run",
        tmp_path / "records",
        train__init_from=source,
        data__validation_split="",
        train__steps=1,
        train__learning_rate=0.0,
    )
    (info, ours), (source_info, theirs) = (
        read_export(tmp_path / "run" / "export"),
        read_export(source),
    )
    assert info.metadata["vocabulary"] == {"classes": ["ball", "dog"], "predicates": ["chase"]}
    dog = source_info.metadata["vocabulary"]["classes"].index("dog")
    np.testing.assert_array_equal(ours["encoder/words"][1], theirs["encoder/words"][dog])
    np.testing.assert_array_equal(ours["decoder/queries"], theirs["decoder/queries"])
