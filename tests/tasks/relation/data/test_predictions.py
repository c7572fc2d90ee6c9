import json

import numpy as np
import pytest

from tests.support import save
from vrdjax.errors import InputError
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.data.predictions import PredictionFile, write_predictions

ENTRY = {
    "triplet": ["dog", "chase", "ball"],
    "score": 0.5,
    "duration": [4, 6],
    "sub_traj": [[4, 5, 6, 7], [8, 9, 10, 11]],
    "obj_traj": [[0.25, 1.25, 2.25, 3.25], [4.25, 5.25, 6.25, 7.25]],
}


def test_the_submission_format(tmp_path):
    boxes = np.arange(12.0).reshape(3, 4)
    relation = Relation(
        Tracklet("dog", 3, boxes), "chase", Tracklet("ball", 4, boxes + 0.25, id="b"), 4, 6, 0.5
    )
    write_predictions(tmp_path / "out.json", [('a "b"', [relation]), ("empty", [])])
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "version": "VERSION 1.0",
        "external_data": {"used": False, "details": ""},
        "results": {'a "b"': [ENTRY | {"subject_id": 0, "object_id": "b"}], "empty": []},
    }


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"duration": [4, 7]}, "entry 1, sub_traj: 2 boxes for the duration"),
        ({"obj_traj": [[0.1, 0.1, 0.5, 0.5]] * 2}, "entry 1, obj_traj: .*between 0 and 1"),
        ({"triplet": ["dog"]}, r"\[1\]\.triplet"),
    ],
)
def test_what_misleads_the_official_script_is_named(tmp_path, damage, message):
    file = PredictionFile(save(tmp_path / "p.json", {"clip": [ENTRY, ENTRY | damage]}))
    with pytest.raises(InputError, match=f"video clip: .*{message}"):
        file.relations("clip")


def test_inverted_boxes_are_counted(tmp_path):
    inverted = ENTRY | {"sub_traj": [[9, 5, 6, 7], [8, 9, 10, 11]]}
    file = PredictionFile(save(tmp_path / "p.json", {"clip": [inverted, inverted]}))
    assert (len(file.relations("clip")), file.inverted) == (2, 2)
