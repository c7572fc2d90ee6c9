import codecs
import dataclasses
import json
import shutil
import zipfile

import pytest

import vrdjax
from tests.support import annotation, save
from vrdjax.errors import InputError
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.data.predictions import write_predictions


@pytest.mark.parametrize("layout", ["train/a.json", "outer/Train/A.JSON", "training/0001/a.json"])
@pytest.mark.parametrize("zipped", [False, True])
def test_layouts(tmp_path, layout, zipped):
    root = tmp_path / "set"
    path = save(root / layout, annotation())
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())
    (path.parent / "._a.json").write_bytes(b"\0\5")
    save(root / "notes.json", {})
    source = Annotations(shutil.make_archive(root, "zip", root) if zipped else root)
    assert len(source.splits) == 1
    ((relation,),) = [video.relations for video in source.videos("train")]
    assert (relation.triplet, relation.begin, relation.end) == (("dog", "chase", "ball"), 0, 6)
    assert relation.object_boxes[-1].tolist() == [105, 10, 125, 40]


def change(path, value):
    def apply(file):
        for key in path[:-1]:
            file = file[key]
        file[path[-1]] = value

    return apply


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.pop("width"), "missing required field `width`"),
        (
            change(["trajectories", 2, 0, "bbox", "xmax"], 1),
            "tid 0: the box at frame 2 is inverted",
        ),
        (
            change(["trajectories", 2, 0, "bbox", "xmax"], float("nan")),
            r"NaN.*trajectories\[2\]\[0\]",
        ),
        (change(["trajectories", 2, 0, "bbox", "xmax"], "nan"), "tid 0: .*frame 2"),
        (change(["trajectories", 2, 1, "tid"], 0), "two boxes at frame 2"),
        (change(["trajectories", 2, 1, "tid"], 9), "tid 9: at frame 2"),
        (change(["trajectories", 5], []), r"relation_instances\[0\]: tid 0 lacks a box"),
        (
            change(["relation_instances", 0, "object_tid"], 7),
            r"relation_instances\[0\] names tid 7",
        ),
        (change(["relation_instances", 0, "end_fid"], 0), "end_fid must be after"),
        (change(["frame_count"], 10**10), "frame_count"),
    ],
)
def test_mistakes_name_the_file_and_place(tmp_path, damage, message):
    file = annotation()
    damage(file)
    save(tmp_path / "train" / "a.json", file)
    with pytest.raises(InputError, match=rf"a\.json: .*{message}"):
        list(Annotations(tmp_path).videos("train"))


def test_a_truncated_file(tmp_path):
    save(tmp_path / "test" / "a.json", {}).write_text(json.dumps(annotation())[:200])
    with pytest.raises(InputError, match=r"a\.json: .*cut short"):
        list(Annotations(tmp_path).videos("test"))


def test_vidvrd_has_its_published_counts(vidvrd_zip):
    source = Annotations(vidvrd_zip)
    assert {split: len(names) for split, names in source.splits.items()} == {
        "train": 800,
        "test": 200,
    }
    assert sum(len(video.relations) for video in source.videos("test")) == 4835


def test_a_relation_may_last_through_a_short_occlusion(tmp_path):
    file = annotation(frames=80)
    file["trajectories"][3:6] = [[], [], []]
    source = Annotations(save(tmp_path / "train" / "a.json", file).parent)
    (relation,) = next(source.videos("train")).relations
    assert relation.subject_boxes[:, 0].tolist() == list(range(10, 90))
    assert [len(each.frames) for each in source.tracks(source.files("train")[0])] == [77, 77]

    file["trajectories"][3:70] = [[]] * 67
    with pytest.raises(InputError, match="lacks a box"):
        next(Annotations(save(tmp_path / "train" / "a.json", file).parent).videos("train"))


@pytest.mark.parametrize("inside", ["", "{}/0001/"])
def test_a_zip_for_each_split(tmp_path, inside):
    for split in ("training", "validation"):
        with zipfile.ZipFile(tmp_path / f"{split}_annotation.zip", "w") as archive:
            archive.writestr(f"{inside.format(split)}a.json", json.dumps(annotation(split)))
    for source in (Annotations(tmp_path), Annotations(sorted(tmp_path.iterdir()))):
        assert [next(source.videos(each)).id for each in ("train", "val")] == [
            "training",
            "validation",
        ]


def test_labels_that_differ_in_case_or_spacing_are_one(tmp_path, capsys):
    for name, predicate in [("a", "chase"), ("b", "Chase "), ("c", "chase")]:
        file = annotation(name)
        file["relation_instances"][0]["predicate"] = predicate
        save(tmp_path / "set" / "test" / f"{name}.json", file)
    vrdjax.prepare("vidor", tmp_path / "records", annotations=tmp_path / "set")
    said = capsys.readouterr().err
    assert "taking 'Chase ' as 'chase'" in said
    assert "1 predicates: chase 3" in said

    (true,) = next(Annotations(tmp_path / "set").videos("test")).relations
    guess = dataclasses.replace(true, subject=dataclasses.replace(true.subject, category="Dog"))
    write_predictions(tmp_path / "found.json", [(name, [guess]) for name in "abc"])
    assert vrdjax.evaluate(tmp_path / "set", "test", tmp_path / "found.json")["mAP"] == 100
    assert "taking 'Dog' as 'dog'" in capsys.readouterr().err
