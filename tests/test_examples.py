import json
import pathlib
import shutil
import subprocess
import sys

import pytest

import vrdjax
from tests.support import TINY
from vrdjax.errors import InputError

EXAMPLES = pathlib.Path(__file__).parent.parent / "examples"


def test_a_head_and_a_loss_of_ones_own(tmp_path, scenes):
    folder = shutil.copytree(EXAMPLES / "own_head", tmp_path / "own_head")

    def command(words, status=0):
        result = subprocess.run(
            [sys.executable, "-P", "-m", "vrdjax", *words.split()],
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert result.returncode == status, result.stderr

    command(f"train --config config.py --workdir run --config.data.dir={scenes}")
    assert json.loads((folder / "run" / "scores.json").read_text())["mAP"] > 60
    command("export --workdir run --out model --allow-code")
    command(f"predict --model model --allow-code --data {scenes} --split test --out found.csv")
    assert len((folder / "found.csv").read_text().splitlines()) > 11

    with pytest.raises(InputError, match="would import and run gated_head:GatedHead"):
        vrdjax.load(folder / "model")
    assert "gated_head" not in sys.modules


def test_a_task_of_ones_own(tmp_path, scenes, monkeypatch):
    (tmp_path / "own_task.py").write_text(
        "from vrdjax.tasks.relation import task\n"
        "class Counting(task.RelationTask):\n"
        "    def scores(self, tallies):\n"
        "        return {'videos': float(len(tallies))}\n"
        "def make(*arguments):\n"
        "    usual = task.make_task(*arguments)\n"
        "    return Counting(usual.config, usual.metadata)\n"
    )
    monkeypatch.chdir(tmp_path)
    settings = TINY | {"task": "own_task:make", "data.dir": scenes, "train.steps": 2}
    assert vrdjax.train("demo", "run", settings) == {"videos": 11}
    with pytest.raises(InputError, match="--allow-code"):
        vrdjax.load("run/export")
    assert (
        len(list(vrdjax.load("run/export", allow_code=True).predict_records(scenes, "test"))) == 11
    )
