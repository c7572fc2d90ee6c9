"""What each released format version wrote must still open. Never rewrite `tests/released/`."""

import json
import pathlib
import shutil

import pytest
from ml_collections import ConfigDict

import vrdjax
from tests.support import logged

RELEASED = sorted((pathlib.Path(__file__).parent / "released").iterdir())
SAMPLES = [path for version in RELEASED for path in sorted(version.glob("*/predictions.json"))]


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_records_checkpoints_and_exports(tmp_path, folder):
    records, run = folder / "records", shutil.copytree(folder / "run", tmp_path / "run")
    vrdjax.export(run, tmp_path / "again")
    for export in (run / "export", tmp_path / "again"):
        ((_, relations),) = vrdjax.load(export).predict_records(records, "test", challenge=True)
        found = {each.sentence: each.score for each in relations}
        assert found == pytest.approx(json.loads((folder / "relations.json").read_text()), abs=1e-5)

    config = ConfigDict(json.loads((run / "config.json").read_text()))
    vrdjax.train(config, run, {"data.dir": records, "train.steps": 3})
    assert [row["step"] for row in logged(run)] == [1, 2, 3]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_the_other_tasks_predict_as_they_did(sample):
    model, expected = vrdjax.load(sample.parent / "export"), json.loads(sample.read_text())
    for item, found in model.predict_records(sample.parent / "records", "test"):
        pairs = found.items() if isinstance(found, dict) else enumerate(found)
        assert {str(k): v for k, v in pairs} == pytest.approx(expected.pop(item.id), abs=1e-4)
    assert not expected


def test_the_pair_head_of_format_1_predicts_and_resumes(tmp_path):
    records, run = RELEASED[0] / "records", shutil.copytree(RELEASED[0] / "pairs", tmp_path / "run")
    ((_, relations),) = vrdjax.load(run / "export").predict_records(records, "test", challenge=True)
    assert relations
    config = ConfigDict(json.loads((run / "config.json").read_text()))
    vrdjax.train(config, run, {"data.dir": records, "train.steps": 3})
    assert logged(run)[-1]["step"] == 3
