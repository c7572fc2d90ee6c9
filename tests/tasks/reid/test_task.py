import jax
import numpy as np
import pytest
from PIL import Image

import vrdjax
from tests import support
from tests.support import NETWORKS, run
from vrdjax.records.folder import Records
from vrdjax.tasks.reid.data import Person, people_samples
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.distributed import make_mesh
from vrdjax.training.export import read_export
from vrdjax.training.state import AbstractModel, blank_state, random_weights
from vrdjax.training.step import make_step

COLOURS = np.random.default_rng(0).integers(40, 215, (12, 2, 1, 3))
SMALL = {"model.height": 16, "model.width": 8, "augment.pad": 1, "train.per_group": 2}
VIT = SMALL | {"backbone.pretrained": NETWORKS / "vit", "backbone.frozen_layers": 1}
CNN = SMALL | {
    "backbone.pretrained": NETWORKS / "resnet",
    "train.batch_size": 8,
    "backbone.layers": 1,
}


def person(number, rng):
    return (COLOURS[number].repeat(8, axis=0) + rng.integers(-30, 30, (16, 8, 3))).astype(np.uint8)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """In UAV-Human's layout."""
    folder, rng = tmp_path_factory.mktemp("reid"), np.random.default_rng(0)
    names = {f"bounding_box_test/D{k:05d}_bbx.jpg": 11 for k in range(2)}
    for number, frame in np.ndindex(11, 4):
        part = "bounding_box_train" if number < 6 else "bounding_box_test" if frame else "query"
        names[f"{part}/{support.uav_name(number // 2, 3, number % 2)}_{frame}_bbx.jpg"] = number
    for name, number in names.items():
        (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(person(number, rng)).save(folder / "files" / name)
    run("prepare", "reid", "--annotations", folder / "files", "--out", folder / "records")
    return folder


@pytest.fixture(scope="module")
def scores(folder):
    return support.train_and_resume(
        "uav_reid_vit", folder / "vit", VIT | {"data.dir": folder / "records"}
    )


@pytest.mark.parametrize("name", ["ranks.npz", "ranks.json"])
def test_the_commands_give_the_runs_scores(folder, scores, name):
    truth = "--task", "reid", "--annotations", folder / "files"
    found = support.scores_of_commands(
        folder / "vit/export", folder / "records", folder / name, *truth
    )
    assert found == pytest.approx(scores) and 0 < scores["mAP"] <= 100


def test_frozen_layers_stay_and_the_export_names_no_path(folder, scores):
    task = support.task_for(folder / "records", "uav_reid_vit", **VIT)
    info, trained = read_export(folder / "vit/export")
    first = task.initial_weights(trained, None)
    moved = {name for name in first if not np.array_equal(first[name], trained[name])}
    assert "backbone/layers/1/attention/value/kernel" in moved
    assert not any(name.startswith(("backbone/layers/0", "backbone/patches")) for name in moved)
    assert info.config["backbone"]["pretrained"] == "vit"


def test_the_cnn_stream_mines_and_normalises_over_all_devices(folder):
    task, records = (
        support.task_for(folder / "records", "uav_reid_cnn", **CNN),
        Records(folder / "records"),
    )
    abstract, weights = AbstractModel(task), task.initial_weights(random_weights(task), records)
    state, batch = (
        blank_state(task, abstract)._replace(weights=weights),
        TrainingBatches(task, records)(0),
    )
    (one, theirs), (four, ours) = (
        jax.device_get(make_step(task, abstract, make_mesh(jax.devices()[:count]))(state, batch))
        for count in (1, 4)
    )
    assert min(ours["triplet"], ours["circle"]) > 0.01
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3), ours, theirs)
    np.testing.assert_allclose(four.weights["neck/mean"], one.weights["neck/mean"], atol=1e-5)
    moved = {name for name in weights if not np.array_equal(weights[name], four.weights[name])}
    assert {"classifier/kernel", "backbone/stem/norm/mean"} <= moved
    assert "backbone/stem/convolution/kernel" not in moved  # the warm-up holds it still


def test_an_ensemble_fuses_distances_by_weight(folder, scores):
    run(
        "export", "--workdir", folder / "vit", "--step", 4, "--out", folder / "early", "--stablehlo"
    )

    def distances(*paths, **options):
        model = vrdjax.load(*paths, settings={"inference.rerank": False}, **options)
        vrdjax.predict(model, folder / "fused.npz", data=folder / "records", split="test")
        return np.load(folder / "fused.npz")["distances"]

    paths = folder / "vit/export", folder / "early"
    first, second = map(distances, paths)
    assert np.abs(first - second).max() > 1e-3
    np.testing.assert_allclose(
        distances(*paths, weights=[9, 1]), 0.9 * first + 0.1 * second, atol=1e-5
    )


def test_an_export_keeps_apart_two_people_who_swap_places(folder, scores, tmp_path):
    rng, rows = np.random.default_rng(1), []
    (tmp_path / "frames").mkdir()
    for frame in range(12):
        picture, lefts = np.zeros((16, 40, 3), np.uint8), (10, 14) if frame < 6 else (14, 10)
        for number, left in zip((6, 7), lefts, strict=True):
            picture[:, left : left + 4] = person(number, rng)[:, :4]
            rows.append(f"{frame + 1},-1,{left},0,3,15,1\n")
        Image.fromarray(picture).resize((40, 160), 0).save(tmp_path / "frames" / f"{frame}.png")
    (tmp_path / "det.txt").write_text("".join(rows).replace(",15,", ",159,"))

    def moves(**options):
        (tracklets,) = vrdjax.track(detections=tmp_path / "det.txt", **options).values()
        return [abs(each.boxes[-1, 0] - each.boxes[0, 0]) > 2 for each in tracklets]

    assert moves() == [False, False]
    assert moves(video=tmp_path / "frames", reid=folder / "vit/export") == [True, True]


def test_track_takes_an_export_with_the_detector(folder, scores, square_detector, tmp_path):
    video = support.write_video(tmp_path / "clip.mp4", [support.moving_square(k) for k in range(8)])
    run(
        "track", "--video", video, "--reid", folder / "vit/export", "--out", tmp_path / "tracks.txt"
    )
    assert len((tmp_path / "tracks.txt").read_text().splitlines()) == 3 * 8


@pytest.mark.parametrize(
    ("name", "identity", "camera"),
    [
        ("P070S01G10B00H10UC102000LC092000A031R0_09131758_117_bbx.jpg", "07001", "031117"),
        ("0002_c1s1_000451_03.jpg", "2", "1"),
        ("0000_c6s1_000451_03.jpg", "0", "6"),
        ("-1_c1s1_000451_03.jpg", "junk", "1"),
        ("D00012_bbx.jpg", "distractor", ""),
        ("00017.jpg", "", ""),
    ],
)
def test_names(name, identity, camera):
    assert Person.of(f"query/{name}") == (name, True, identity, camera)


def test_junk_is_left_out_and_a_gallery_needs_queries(tmp_path):
    (tmp_path / "bounding_box_test").mkdir()
    for name in ("-1_c1s1_0.jpg", "0001_c1s1_0.jpg"):
        (tmp_path / "bounding_box_test" / name).touch()
    with pytest.raises(vrdjax.InputError, match="must both have pictures"):
        people_samples(tmp_path)
    (tmp_path / "Query").mkdir()
    (tmp_path / "Query" / "0001_c2s1_0.JPG").touch()
    assert [each.label for each in people_samples(tmp_path)["test"]] == ["1", "1"]


@pytest.mark.long
def test_two_hosts_give_the_loss_and_scores_of_one(folder, scores, tmp_path):
    settings = VIT | {"data.dir": folder / "records", "train.steps": 8, "train.batch_size": 8}
    for host in support.start_hosts(tmp_path, settings, 2, config="uav_reid_vit"):
        support.finish(host)
    ours, theirs = (support.logged(each)[-1]["loss"] for each in (tmp_path, folder / "vit"))
    assert ours == pytest.approx(theirs, rel=1e-3)
    assert read_export(tmp_path / "export")[0].scores == pytest.approx(scores)
