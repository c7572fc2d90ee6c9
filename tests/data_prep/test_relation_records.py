import pytest

import vrdjax
from tests.support import annotation, save, track
from vrdjax.errors import InputError
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.data.records import video_from_example


def prepared(tmp_path, source, **options):
    vrdjax.prepare(source, tmp_path / "out", annotations=tmp_path / "set", **options)
    records = Records(tmp_path / "out")
    return records, [video_from_example(records.read(each)) for each in records.addresses("train")]


@pytest.mark.parametrize(
    ("source", "spans"), [("vidvrd", [(0, 8), (12, 15)]), ("vidor", [(0, 20)])]
)
def test_sparse_labels_train_on_their_stretches_alone(tmp_path, source, spans):
    file = annotation(frames=20)
    (chase,) = file["relation_instances"]
    file["relation_instances"] = [
        chase | {"begin_fid": a, "end_fid": b} for a, b in [(0, 6), (3, 8), (12, 15)]
    ]
    save(tmp_path / "set" / "train" / "a.json", file)
    records, (video,) = prepared(tmp_path, source)
    assert [(each.begin, each.end) for each in video.stretches] == spans
    assert records.statistics(dict)["triplet_counts"] == {"train": [[["dog", "chase", "ball"], 2]]}


def test_a_detectors_tracklets_with_features_and_glove(tmp_path):
    for name in "ab":
        save(tmp_path / "set" / "train" / f"{name}.json", annotation(name))
    found = [track(name, x, appearance=[[1, 2, 3]]) for name, x in [("Ball", 101), ("cat", 11)]]
    (tmp_path / "glove.txt").write_text("cat 1 2\n")
    tracklets = save(tmp_path / "tracks.json", {"b": found})
    records, (video,) = prepared(
        tmp_path, "vidvrd", tracklets=tracklets, glove=tmp_path / "glove.txt"
    )
    assert (video.id, video.stretches[0].assigned) == ("b", ((0, 1), (1, 0)))
    assert records.metadata["vocabulary"]["classes"] == ["ball", "cat", "dog"]
    assert (records.metadata["appearance_dim"], records.metadata["word_dim"]) == (3, 2)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (
            annotation("b") | {"trajectories": [], "relation_instances": []},
            r"b\.json.*no annotated box",
        ),
        (annotation("a"), "2 files have the video_id 'a'"),
    ],
)
def test_a_bad_file_leaves_no_output(tmp_path, second, message):
    save(tmp_path / "set" / "train" / "a.json", annotation("a"))
    save(tmp_path / "set" / "train" / "b.json", second)
    with pytest.raises(InputError, match=message):
        prepared(tmp_path, "vidor")
    assert [each.name for each in tmp_path.iterdir()] == ["set"]


def test_vidvrd(tmp_path, vidvrd_zip):
    assert vrdjax.prepare("vidvrd", tmp_path / "out", annotations=vidvrd_zip) == {
        "train": 800,
        "test": 200,
    }
    vocabulary = Records(tmp_path / "out").metadata["vocabulary"]
    assert (len(vocabulary["classes"]), len(vocabulary["predicates"])) == (35, 132)
