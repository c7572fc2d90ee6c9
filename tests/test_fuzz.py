"""Whatever a file holds, a reader gives a result or an `InputError`."""

import io
import json
import re
import zipfile

import numpy as np
import pytest

from tests.support import annotation, save, track
from tests.tasks.relation.data.test_predictions import ENTRY
from vrdjax import evaluate
from vrdjax.errors import InputError
from vrdjax.records import tfrecord
from vrdjax.structures import Vocabulary
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.inputs import read_videos

TOKENS = b'null -1 0 1e400 1e30 NaN "" "nan" [] {} true 99999999999999999999 "\\ud800" [[[['.split()


def mutations(data, count=400):
    rng = np.random.default_rng(0)
    values = [each.span() for each in re.finditer(rb'"[^"]*"|[\d.]+|\[[^][]*\]', data)]
    for _ in range(count):
        start, kind = int(rng.integers(len(data))), rng.integers(6 if values else 3)
        if kind == 0:
            yield data[:start]
        elif kind == 1:
            yield data[:start] + bytes([data[start] ^ rng.integers(1, 256)]) + data[start + 1 :]
        elif kind == 2:
            yield data[:start] + data[start + rng.integers(1, 20) :]
        else:
            start, stop = values[rng.integers(len(values))]
            yield data[:start] + TOKENS[rng.integers(len(TOKENS))] + data[stop:]


def refusals(path, read):
    read()
    count = 0
    for data in mutations(path.read_bytes()):
        path.write_bytes(data)
        try:
            read()
        except InputError as error:
            assert path.name in str(error)
            count += 1
    return count


def test_a_damaged_record_is_never_accepted():
    file = io.BytesIO()
    tfrecord.write_record(file, bytes(range(100)))
    for data in mutations(file.getvalue()):
        with pytest.raises(InputError):
            tfrecord.payload_of(data)


def test_annotations(tmp_path):
    path = save(tmp_path / "test" / "clip.json", annotation(frames=3))
    assert refusals(path, lambda: list(Annotations(tmp_path).videos("test"))) > 200


def test_zipped_annotations(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("test/clip.json", json.dumps(annotation(frames=3)))
    path = tmp_path / "set.zip"
    assert refusals(path, lambda: list(Annotations(path).videos("test"))) > 200


def test_tracklets(tmp_path):
    entry = track(frames=[0, 3], appearance=[[1, 2], [3, 4]], class_probabilities={"dog": 0.5})
    path = save(tmp_path / "tracks.json", {"clip": [entry]})
    vocabulary = Vocabulary(("dog",), ())
    assert refusals(path, lambda: list(read_videos(path, vocabulary, size=(320, 240)))) > 200


@pytest.mark.parametrize(
    ("task", "entry"),
    [
        ("relation", ENTRY),
        ("object", track(frames=[0, 1])),
        ("action", ENTRY | {"category": "chase", "trajectory": ENTRY["sub_traj"]}),
    ],
)
def test_predictions(tmp_path, task, entry):
    labels = save(tmp_path / "set" / "test" / "clip.json", annotation()).parent.parent
    path = save(tmp_path / "found.json", {"results": {"clip": [entry]}})
    assert refusals(path, lambda: evaluate(labels, "test", path, task)) > 150
