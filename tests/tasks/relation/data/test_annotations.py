import codecs
import json
import shutil

import pytest

from tests.support import annotation, save
from vrdjax.errors import InputError
from vrdjax.tasks.relation.data.annotations import Annotations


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
        (change(["trajectories", 2], []), r"relation_instances\[0\]: tid 0 lacks a box"),
        (
            change(["relation_instances", 0, "object_tid"], 7),
            r"relation_instances\[0\] names tid 7",
        ),
        (change(["relation_instances", 0, "end_fid"], 0), "end_fid must be after"),
        (change(["frame_count"], 10**9), "frame_count"),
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
