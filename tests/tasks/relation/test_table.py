import csv
import json
import types

import numpy as np
import pandas as pd
import pytest

import vrdjax
from tests.support import run

HEADER = (
    "video,subject_id,subject,predicate,object_id,object,begin_frame,end_frame,begin_s,end_s,"
    "score,subject_score,object_score"
)
RIDERS = pd.DataFrame(
    [frame, name, category, x + 6 * frame, y, x + 6 * frame + width, y + height, score]
    for frame in range(10, 50)
    for name, category, x, y, width, height, score in [
        ("=ann", "person", 125, 120, 60, 150, 0.75),
        ("7", "bicycle", 100, 200, 110, 100, 0.5),
    ]
).set_axis("frame id class x1 y1 x2 y2 score".split(), axis=1)


@pytest.fixture(scope="module")
def model():
    return vrdjax.load("vidvrd-boxes")


@pytest.fixture
def predict(tmp_path):
    RIDERS.to_csv(tmp_path / "park.csv", index=False)
    source = "--tracklets", tmp_path / "park.csv", "--size", "640x360", "--fps", 10

    def into(name, *options):
        run("predict", "--model", "vidvrd-boxes", *source, "--out", tmp_path / name, *options)
        return (tmp_path / name).read_text()

    return into


def test_the_table_has_ones_own_ids_and_seconds_and_text_stays_text(predict, capsys):
    text = predict("r.csv", "--predicates", "Ride")
    assert text.splitlines()[0] == HEADER
    (row,) = csv.reader(text.splitlines()[1:])
    assert row[:10] == "park '=ann person ride 7 bicycle 10 50 1.0 5.0".split()
    assert (float(row[10]) > 0.7, row[11:]) == (True, ["0.75", "0.5"])
    assert "1.0 to    5.0 s  person #=ann ride bicycle #7" in capsys.readouterr().out


def test_every_input_gives_the_same_rows(predict, model):
    expected = list(map(json.loads, predict("r.jsonl", "--threshold", 0.1).splitlines()))
    assert min(row["score"] for row in expected) >= 0.1
    frames = [
        types.SimpleNamespace(
            xyxy=rows[["x1", "y1", "x2", "y2"]].to_numpy(),
            confidence=rows.score.to_numpy(),
            class_id=None,
            tracker_id=rows.id.to_numpy(),
            data={"class_name": np.array(rows["class"])},
        )
        for rows in (RIDERS[RIDERS.frame == k] for k in range(50))
    ]
    for tracks in (RIDERS, frames):
        rows = vrdjax.rows(model.predict(tracks, size=(640, 360), fps=10, threshold=0.1))
        assert [row | {"video": "park"} for row in rows] == expected
    assert ",".join(pd.DataFrame(rows).columns) == HEADER


def test_the_challenges_file_has_ids_and_says_what_it_lacks(predict, capsys):
    (best,) = json.loads(predict("r.json", "--config.inference.relations_per_video=1"))["results"][
        "park"
    ]
    assert {best["subject_id"], best["object_id"]} == {"=ann", 7}
    assert "--out relations.csv holds them all" in capsys.readouterr().err
