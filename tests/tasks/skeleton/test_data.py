import collections
import os
import pickle

import numpy as np
import pytest

from tests.support import skeleton_text
from vrdjax import InputError
from vrdjax.tasks.skeleton.data.graphs import GRAPHS, find_graph
from vrdjax.tasks.skeleton.data.ntu import MISSING_SKELETONS
from vrdjax.tasks.skeleton.data.sets import read_keypoints, skeleton_samples
from vrdjax.tasks.skeleton.data.text import decode_text

BODY = np.arange(1.0, 10).reshape(3, 3)
TEXT = skeleton_text([[(7, BODY)], [], [(7, BODY + 1)]])


def test_text_as_people_save_it():
    expected = [[BODY, 0 * BODY, BODY + 1]]
    for text in (TEXT, "\ufeff" + TEXT.replace("\n", " \r\n\r\n").replace(" ", "\t")):
        np.testing.assert_array_equal(decode_text(text.encode()), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT[:70], "cut short"),
        (TEXT + TEXT, "line 15 follows the last"),
        (TEXT.replace("5.0 6.0 7.0", "5,0 6,0 7,0"), "line 13 must start with the numbers"),
        ("9999999999\n", "expected the number of frames"),
        (skeleton_text([[(7, BODY)], [(7, BODY[:2])]]), "frame 1 has 2 joints, not 3"),
    ],
)
def test_bad_text(text, message):
    with pytest.raises(InputError, match=message):
        decode_text(text.encode())


def test_bodies_follow_their_ids_and_the_two_that_move_most_are_kept(tmp_path):
    frames = [
        [(1, BODY), (2, BODY + 10 + k), (3, BODY + 20 + 3 * k)][:: (-1) ** k] for k in range(4)
    ]
    (tmp_path / "S001C002P003R002A013.skeleton").write_text(skeleton_text(frames))
    (tmp_path / "README.txt").write_text("not a skeleton")
    (sample,) = skeleton_samples(tmp_path)["test"]
    assert sample.label == "A013" and set(skeleton_samples(tmp_path, "xview")) == {"train"}
    assert read_keypoints(sample)[:, :, 0, 0].tolist() == [[21, 24, 27, 30], [11, 12, 13, 14]]


@pytest.mark.parametrize("version", [2, 4, 5])
def test_the_mmaction2_pickle(tmp_path, version):
    keypoints, scores = np.ones((2, 3, 17, 2), np.float16), np.ones((2, 3, 17), np.float16)
    keypoints[1], scores[0, 1, 5] = 0, 0
    entry = {"label": np.int64(4), "keypoint": keypoints, "keypoint_score": scores}
    split = {"xsub_train": ["a"], "xsub_val": ["b", "gone"], "xview_train": ["b"]}
    contents = {"split": split, "annotations": [entry | {"frame_dir": name} for name in "ab"]}
    (tmp_path / "set.pkl").write_bytes(pickle.dumps(contents, version))
    splits = skeleton_samples(tmp_path / "set.pkl")
    assert {k: [s[:2] for s in v] for k, v in splits.items()} == {
        "train": [("a", "4")],
        "val": [("b", "4")],
    }
    found = read_keypoints(splits["train"][0])
    assert found.shape == (1, 3, 17, 3) and np.argwhere(np.isnan(found[..., 0])).tolist() == [
        [0, 1, 5]
    ]
    assert skeleton_samples(tmp_path / "set.pkl", "xview")["train"][0].id == "b"


def test_a_pickle_of_a_transposed_array_and_a_defaultdict(tmp_path):
    keypoints = np.arange(1.0, 25).reshape(3, 4, 2, 1).transpose(3, 1, 0, 2)
    entry = {"frame_dir": "a", "label": 0, "keypoint": keypoints}
    contents = {"split": collections.defaultdict(list, train=["a"]), "annotations": [entry]}
    (tmp_path / "set.pkl").write_bytes(pickle.dumps(contents, 5))
    np.testing.assert_array_equal(
        skeleton_samples(tmp_path / "set.pkl")["train"][0].source, keypoints
    )


def test_a_pickle_runs_nothing(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "set.pkl").write_bytes(pickle.dumps({"split": Maker()}))
    with pytest.raises(InputError, match=r"would call \w+\.mkdir"):
        skeleton_samples(tmp_path / "set.pkl")
    assert not (tmp_path / "made").exists()


def test_nucla(real_data):
    zipped = real_data / "nucla" / "all_sqe.zip"
    splits = skeleton_samples(zipped)
    assert {name: len(each) for name, each in splits.items()} == {"train": 1020, "test": 464}
    assert sum(map(len, skeleton_samples(zipped, "development").values())) == 1020
    assert read_keypoints(splits["train"][0])[0, 0, 0] == pytest.approx(
        [-0.619699, 0.328046, 3.18186]
    )


@pytest.mark.parametrize("graph", GRAPHS.values())
def test_a_known_graph_is_connected_and_symmetric(graph):
    hops, mirrored = graph.hops(), np.arange(graph.joints)
    for left, right in graph.sides:
        mirrored[[left, right]] = right, left
    assert np.isfinite(hops).all()
    np.testing.assert_array_equal(hops[mirrored][:, mirrored], hops)


@pytest.mark.parametrize(
    "text",
    [
        "0 1\n1 2",
        "\ufeffjoint1;joint2\r\n1;2\r\n\r\n2;3 # 4",
        "[[0, 1], [1, 2]]",
        "0.0e+00 1.0e+00\n1.0e+00 2.0e+00",
    ],
)
def test_an_edge_list(tmp_path, text):
    (tmp_path / "bones").write_text(text)
    assert find_graph(3, tmp_path / "bones").parents().tolist() == [1, 1, 1]
    with pytest.raises(InputError, match="must name each of the data's 4 joints"):
        find_graph(4, tmp_path / "bones")


def test_what_ntu_lists_as_missing_is_left_out(tmp_path):
    for name in ("S001C002P005R002A008", "S001C002P005R002A009"):
        (tmp_path / f"{name}.skeleton").write_text(TEXT)
    assert [each.id for each in skeleton_samples(tmp_path)["train"]] == ["S001C002P005R002A009"]
    assert (len(MISSING_SKELETONS), sum(name[-3:] <= "060" for name in MISSING_SKELETONS)) == (
        535,
        302,
    )


def test_pyskls_list_of_compressed_poses(tmp_path):
    bodies = np.stack([BODY, BODY + 10, BODY + 1])
    entry = {"frame_dir": "a", "label": 0, "frame_inds": np.array([4, 4, 7]), "keypoint": bodies}
    (tmp_path / "val.pkl").write_bytes(pickle.dumps([entry]))
    (sample,) = skeleton_samples(tmp_path / "val.pkl")["val"]
    np.testing.assert_array_equal(
        sample.source, np.array([[BODY, BODY + 1], [BODY + 10, 0 * BODY]])[..., :2]
    )
