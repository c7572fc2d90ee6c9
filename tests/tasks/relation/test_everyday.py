"""The default model on plain generated scenes, and a model of one's own from two tables."""

import numpy as np
import pytest

import vrdjax
from tests.support import run
from vrdjax import InputError, Tracklet, Video
from vrdjax.records.folder import Records

FRAMES = 120


@pytest.fixture(scope="module")
def model():
    return vrdjax.load()


def moving(name, box, x=0):
    return Tracklet(
        name, 0, np.array(box) + np.linspace(0, x, FRAMES)[:, None] * [1, 0, 1, 0], id=name
    )


def scene(*tracklets):
    return Video("v", 1280, 720, FRAMES, tracklets)


TRUCK = moving("truck", [850, 250, 1200, 520])
SCENES = [
    ("toward", moving("person", [100, 330, 170, 520], 600), TRUCK),
    ("away", moving("person", [740, 330, 810, 520], -600), TRUCK),
    ("hold", moving("person", [400, 100, 700, 700]), moving("cup", [620, 380, 680, 450])),
    ("sit_on", moving("person", [450, 150, 720, 620]), moving("chair", [430, 300, 700, 690])),
    (
        "ride",
        moving("person", [160, 230, 260, 460], 700),
        moving("motorcycle", [90, 340, 330, 510], 700),
    ),
]


@pytest.mark.parametrize(("predicate", "person", "thing"), SCENES, ids=[each[0] for each in SCENES])
def test_plain_scenes(model, predicate, person, thing):
    best = model.predict(scene(person, thing))[0]
    assert best.triplet == ("person", predicate, thing.category)


def test_geometry_comes_on_request_and_a_symmetric_relation_once(model):
    video = scene(moving("person", [400, 300, 470, 500]), moving("dog", [480, 420, 580, 500]))
    usual = [each.predicate for each in model.predict(video, threshold=0.02)]
    assert usual.count("next_to") == 1
    assert "left" not in usual
    asked = model.predict(video, predicates="left,right,above,below,larger,taller")
    assert {each.triplet[:2] for each in asked if each.score > 0.6} == {
        ("person", "left"),
        ("dog", "right"),
        ("person", "taller"),
        ("person", "larger"),
    }


def test_a_predicate_that_was_never_trained_is_composed_and_named(model, capsys):
    found = model.predict(
        scene(*SCENES[0][1:]), predicates="walk_toward,walk_away", threshold=0.001
    )
    assert found[0].triplet == ("person", "walk_toward", "truck")
    assert "never trained" in capsys.readouterr().err


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """In each video a hand goes to a cup and stays on it from frame 30."""
    monkeypatch.chdir(tmp_path)
    tracks, labels = (
        ["video,frame,id,class,x1,y1,x2,y2"],
        ["video,subject_id,predicate,object_id,begin_frame,end_frame"],
    )
    for video in range(6):
        labels.append(f"v{video},left,grips,mug,30,60")
        for k in range(60):
            x = 300 + 20 * video
            tracks.append(f"v{video},{k},mug,cup,{x},200,{x + 40},250")
            x -= 8 * max(30 - k, 0)
            tracks.append(f"v{video},{k},left,hand,{x},210,{x + 30},240")
    (tmp_path / "t.csv").write_text("\n".join(tracks))
    (tmp_path / "r.csv").write_text("\n".join(labels))
    return {"tracklets": "t.csv", "relations": "r.csv", "size": (640, 480)}


def test_two_tables_make_a_model(tables):
    assert vrdjax.prepare("tables", "records", **tables) == {"train": 5, "validation": 1}
    run(
        "train",
        "--config",
        "finetune",
        "--workdir",
        "run",
        "--config.data.dir=records",
        "--config.train.steps=80",
    )
    own = vrdjax.load("run/export")
    for _, (found,) in own.predict_videos(own.read_videos("t.csv", size=(640, 480))):
        assert found.sentence == "hand #left grips cup #mug"
        assert (found.begin, found.end) == pytest.approx((30, 60), abs=6)


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ("v0,left,grips,jug,1,9", "no track with the id jug"),
        ("v0,left,grips,mug,9,1", "end_frame"),
        ("v9,left,grips,mug,1,9", "no video 'v9'"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tables, row, fault):
    with open("r.csv", "a") as file:
        file.write(f"\n{row}")
    with pytest.raises(InputError, match=rf"r\.csv: line 8: .*{fault}"):
        vrdjax.prepare("tables", "records", **tables)


@pytest.mark.parametrize(("spans", "max_gap"), [(["30,60"], 2), (["30,40", "45,60"], 0)])
def test_gaps_are_filled_if_the_labels_cross_them(tables, tmp_path, spans, max_gap):
    hidden = tuple(f"v0,{k},mug" for k in range(40, 45))
    tracks = [k for k in (tmp_path / "t.csv").read_text().split() if not k.startswith(hidden)]
    (tmp_path / "t.csv").write_text("\n".join(tracks))
    rows = "\n".join(f"v0,left,grips,mug,{span}" for span in spans)
    (tmp_path / "r.csv").write_text(
        (tmp_path / "r.csv").read_text().replace("v0,left,grips,mug,30,60", rows)
    )
    vrdjax.prepare("tables", "records", **tables)
    assert Records("records").metadata["track_filter"]["max_gap"] == max_gap
