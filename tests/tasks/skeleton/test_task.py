import pickle

import jax
import numpy as np
import pytest

import vrdjax
from tests import support
from tests.support import run
from vrdjax.tasks.shared.classifier import weighted_mean
from vrdjax.training.export import read_export

TINY = {"model.frames": 7, "model.widths": (8, 16), "model.graphs": 4, "model.stream": "bone"}
BODY = np.random.default_rng(0).uniform(100, 200, (17, 3)) * [1, 1, 0]


def acting(action, rng):
    """Joint `action` swings. A second person stands by in action 2, and a frame has nobody."""
    frames = []
    for time in range(rng.integers(8, 20)):
        joints = BODY + rng.normal(size=(17, 3)) * [1, 1, 0]
        joints[9 + action, 0] += 150 + 50 * np.sin(time)
        joints[3] *= time % 2
        frames.append(
            [(0, joints), (0, np.add(BODY, [200, 0, 0]))][: (time != 2) * (1 + (action == 2))]
        )
    return frames


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("skeleton"), np.random.default_rng(0)
    (folder / "files").mkdir()
    for person, action in np.ndindex(7, 3):
        text = support.skeleton_text(acting(action, rng))
        (folder / "files" / f"{support.uav_name(person, action)}.txt").write_text(text)
    (folder / "files" / f"{support.uav_name(0, 1, setup=1)}.txt").write_text("1\n0\n")
    run(
        "prepare",
        "uav-human-skeleton",
        "--annotations",
        folder / "files",
        "--out",
        folder / "records",
    )
    return folder


@pytest.fixture(scope="module")
def scores(folder):
    settings = {"data.dir": folder / "records", "train.steps": 80, "train.learning_rate": 0.02}
    return support.train_and_resume("uav_skeleton", folder / "run", TINY | settings)


@pytest.mark.parametrize("name", ["actions.json", "actions.csv"])
def test_it_learns_and_the_commands_agree(folder, scores, name):
    truth = "--task", "skeleton", "--annotations", folder / "files"
    found = support.scores_of_commands(
        folder / "run/export", folder / "records", folder / name, *truth
    )
    assert found == scores and scores["accuracy"] == 100


def test_stablehlo_gives_the_models_probabilities(folder, scores):
    run("export", "--workdir", folder / "run", "--out", folder / "model", "--stablehlo")
    infer = jax.export.deserialize(bytearray((folder / "model/infer.stablehlo").read_bytes()))
    model = vrdjax.load(folder / "model")
    case, probabilities = next(model.predict_records(folder / "records", "test"))
    inputs = model.members[0].task.inference_example(case)._asdict()
    (found,) = infer.call(jax.tree.map(lambda x: x[None], inputs))["probabilities"]
    assert dict(zip(model.metadata.classes, found, strict=True)) == pytest.approx(
        probabilities, abs=1e-5
    )


def test_fine_tuning_on_another_graph_keeps_a_class_by_name(folder, scores, tmp_path):
    rng = np.random.default_rng(0)
    entries = [
        {
            "frame_dir": f"clip{k}",
            "label": ["applaud", "drink"][k % 2],
            "keypoint": rng.random((1, 5, 4, 3)),
        }
        for k in range(4)
    ]
    contents = {"split": {"train": [each["frame_dir"] for each in entries]}, "annotations": entries}
    (tmp_path / "own.pkl").write_bytes(pickle.dumps(contents))
    (tmp_path / "bones.txt").write_text("1 2\n2 3\n2 4\n")
    vrdjax.prepare(
        "mmaction2",
        tmp_path / "records",
        annotations=tmp_path / "own.pkl",
        graph=tmp_path / "bones.txt",
    )
    settings = {
        "train.init_from": folder / "run/export",
        "train.steps": 1,
        "train.learning_rate": 0,
    }
    vrdjax.train("nucla", tmp_path / "run", TINY | settings | {"data.dir": tmp_path / "records"})
    (old, before), (_, after) = (read_export(each / "run/export") for each in (folder, tmp_path))
    drink = old.metadata["classes"].index("drink")
    np.testing.assert_array_equal(
        after["classifier/kernel"][:, 1], before["classifier/kernel"][:, drink]
    )
    np.testing.assert_array_equal(
        *(each["blocks/1/temporal/mix/kernel"] for each in (before, after))
    )
    with pytest.raises(
        vrdjax.InputError, match="needs 17 joints in 2D, and these records have 4 joints in 3D"
    ):
        vrdjax.load(folder / "run/export").predict_records(tmp_path / "records", "train")


def test_fusion_is_the_weighted_mean_by_name():
    fused = weighted_mean([{"a": 0.6, "b": 0.4}, {"b": 0.9, "c": 0.1}], [0.75, 0.25])
    assert list(fused) == ["b", "a", "c"] and list(fused.values()) == pytest.approx(
        [0.525, 0.45, 0.025]
    )
