import io
import json
import subprocess
import sys

import pytest

from tests.support import TINY
from vrdjax.commands import main


def run(*words):
    return main(list(map(str, words)))


@pytest.mark.slow
def test_real_vidor_files_from_annotations_to_scores(tmp_path, real_data):
    labels, records, workdir = real_data / "vidor", tmp_path / "records", tmp_path / "run"
    assert run("prepare", "vidor", "--annotations", labels, "--out", records) == 0
    settings = TINY | {"data.dir": records, "data.train_split": "validation", "data.buckets": 16}
    del settings["data.validation_split"]
    overrides = [f"--config.{key}={value}" for key, value in settings.items()]
    assert run("train", "--config", "demo", "--workdir", workdir, *overrides) == 0
    found, scores = tmp_path / "found.json", tmp_path / "scores.json"
    source = "--data", records, "--split", "val"
    assert run("predict", "--model", workdir / "export", *source, "--out", found) == 0
    truth = "--annotations", labels, "--split", "validation"
    assert run("evaluate", *truth, "--predictions", found, "--json", scores) == 0
    assert run("evaluate", *truth, "--predictions", found, "--diagnose", "--compare", found) == 0
    in_training = json.loads((workdir / "scores.json").read_text())
    assert in_training["mAP"] > 0
    assert json.loads(scores.read_text()) == pytest.approx(in_training)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("prepare vidvrd --annotations nowhere.zip --out out", "nowhere.zip: No such file"),
        ("prepare vidvrd --out out", "annotations"),
        ("train --config vidvrd --workdir out", "--config.data.dir"),
        ("train --config vidvrd --workdir out --config.data.dir nowhere", "nowhere does not exist"),
        ("train --config vidvrd --workdir out --config.sede=1", "did you mean seed"),
        ("train --config vidvdr --workdir out", "no config vidvdr"),
        ("train --config vidvrd --workdir out --process-id 1", "give all of"),
        ("export --workdir . --out out", "no config.json"),
        ("predict --model . --tracklets t.json --size 4x3 --out out", "no manifest.json"),
        ("predict --tracklets t.json --size 4x3 --out t.json", "also an input"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    assert run(*words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_help_and_scoring_import_nothing_heavy():
    script = (
        "import sys, vrdjax.commands; assert 'numpy' not in sys.modules; "
        "vrdjax.evaluate; assert not {'jax', 'tensorflow_datasets'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_name_that_the_terminal_cannot_show_is_no_failure(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdout", shown := io.TextIOWrapper(io.BytesIO(), "ascii"))
    (tmp_path / "v.txt").write_text("".join(f"{k},-1,10,20,19,40,0.9\n" for k in range(1, 9)))
    out = tmp_path / "caf\N{LATIN SMALL LETTER E WITH ACUTE}.csv"
    assert main(["track", "--detections", str(tmp_path / "v.txt"), "--out", str(out)]) == 0
    shown.seek(0)
    assert r"caf\xe9.csv" in shown.read()
