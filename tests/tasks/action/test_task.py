import json

import jax
import numpy as np
import pytest

import vrdjax
from tests import support
from tests.support import NETWORKS, run
from vrdjax.records.frames import segment_starts
from vrdjax.tasks.action import views
from vrdjax.tasks.action.config import ActionConfig, InferenceConfig, VideoConfig
from vrdjax.tasks.action.data import clip_samples

SETTINGS = {
    "backbone.pretrained": NETWORKS / "resnet-basic",
    "backbone.layers": 1,
    "video.segments": 2,
    "video.size": 16,
    "camera.rectify": True,
    "camera.field_of_view": 120,
    "model.dim": 8,
    "model.layers": 1,
    "model.motion_widths": (4,),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With UAV-Human's names. Both protocols test person 1, and the second tests 2 as well."""
    folder = tmp_path_factory.mktemp("action")
    (folder / "videos").mkdir()
    for person, action in np.ndindex(3, 3):
        frames = [
            support.moving_square(action * k, (96 - 16 * person, 64)) for k in range(3 + 4 * person)
        ]
        support.write_video(folder / "videos" / f"{support.uav_name(person, action)}.avi", frames)
    run(
        "prepare",
        "uav-human-video",
        "--videos",
        folder / "videos",
        "--short-side",
        32,
        "--out",
        folder / "records",
    )
    return folder


def test_every_command(folder):
    scores = support.train_and_resume(
        "uav_action_dense", folder / "run", SETTINGS | {"data.dir": folder / "records"}
    )
    assert set(scores["by_type"]) == {"drink", "eat_snacks", "brush_hair"}
    model, truth = folder / "run/export", ("--task", "action", "--annotations", folder / "videos")
    assert (
        support.scores_of_commands(model, folder / "records", folder / "a.json", *truth) == scores
    )

    name = support.uav_name(1, 2)
    run(
        "predict",
        "--model",
        model,
        "--video",
        folder / "videos" / f"{name}.avi",
        "--out",
        folder / "b.json",
    )
    stored, direct = (
        json.loads((folder / each).read_text())[name] for each in ("a.json", "b.json")
    )
    assert direct["probabilities"] == pytest.approx(stored["probabilities"], abs=1e-5)
    assert sum(direct["probabilities"].values()) == pytest.approx(1)

    run("export", "--workdir", folder / "run", "--out", folder / "model", "--stablehlo")
    assert jax.export.deserialize(bytearray((folder / "model/infer.stablehlo").read_bytes()))
    with pytest.raises(vrdjax.InputError, match="needs a model for the task relation"):
        vrdjax.load(model).predict(vrdjax.Video("", 1, 1, 1))
    with pytest.raises(vrdjax.InputError, match="fixed by training"):
        vrdjax.load(model, settings={"video.size": 8})


@pytest.mark.parametrize(("protocol", "person"), [(None, "P001"), ("V2", "P002")])
def test_protocols(folder, protocol, person):
    splits = clip_samples(folder / "videos", protocol)
    tested = {each.id[:4] for each in splits["test"]}
    assert tested == {"P001", person} and len(splits["train"]) == 9 - 3 * len(tested)


def touched(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {
        split: [each[:2] for each in samples] for split, samples in clip_samples(folder).items()
    }


def test_class_folders(tmp_path):
    names = (
        "Train/train/a.mp4",
        "Train/bus/a.MP4",
        "Train/bus/b/0.png",
        "Train/.cache/c.mp4",
        "test/d.mp4",
    )
    assert touched(tmp_path / "test", *names) == {
        "train": [("bus/a", "bus"), ("bus/b", "bus"), ("train/a", "train")],
        "test": [("d", "")],
    }
    with pytest.raises(vrdjax.InputError, match=r"bus/a\.mp4 is not SPLIT/CLASS/NAME"):
        touched(tmp_path / "flat", "bus/a.mp4")


def test_the_competitions_folders_have_unlabelled_tests(tmp_path):
    found = touched(tmp_path, f"train/{support.uav_name(1, 154)}.avi", "test/0000.avi")
    assert found == {
        "train": [(support.uav_name(1, 154), "close_an_umbrella")],
        "test": [("0000", "")],
    }


def test_sampling_takes_one_run_from_each_segment():
    assert segment_starts(48, 2, 4, 1, None).tolist() == [[3, 15, 27, 39], [9, 21, 33, 45]]
    assert not segment_starts(3, 1, 4, 5, None).any()
    drawn = segment_starts(44, 500, 4, 5, np.random.default_rng(0))
    assert (drawn // 10 == np.arange(4)).all() and len(np.unique(drawn)) == 40


def test_crops_span_the_kept_centre():
    config = ActionConfig(
        video=VideoConfig(size=10, centre=0.5), inference=InferenceConfig(crops=3)
    )
    config.augment.crop = 1.0
    columns = np.broadcast_to(np.arange(80, dtype=np.uint8)[:, None], (1, 1, 20, 80, 3))
    for crop, first in enumerate([20, 35, 50]):
        view = views.inference_view(config, columns, np.array([800.0, 200]), np.array(crop))
        np.testing.assert_allclose(255 * view[0, 0, 0, :, 0], first + np.arange(10), atol=1e-3)
