"""Every option of every command acts, or is refused. No output replaces an input."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

import vrdjax
from tests.support import annotation, finish, moving_square, run, save, wait_until, write_video
from vrdjax.commands import main, make_parser
from vrdjax.errors import InputError

# What each option is tried with. Those that start other work are tested where that work is.
VALUES = {
    "--threshold": "0.9", "--predicates": "chase", "--split": "train", "--annotations": "other",
    "--size": "100x400", "--fps": "5", "--overlay": "out/drawn.mp4", "--weights": "2",
    "--class": "cat", "--class-names": "coco80", "--scores": "logit", "--npy-classes": "pku",
    "--max-gap": "0", "--every": "7", "--min-score": "0.95", "--min-start-score": "0.95",
    "--min-detections": "100", "--max-age": "1", "--max-cosine-distance": "0.01",
    "--max-tracklets": "1", "--detector": "other", "--short-side": "32", "--data": "nowhere",
    "--tracklets": "few.csv", "--video": "dark.mp4", "--videos": "nowhere",
    "--detections": "few.csv",
    "--glove": "glove.txt", "--protocol": "v2", "--graph": "coco", "--features": "nowhere",
    "--frames": "2", "--count": "3", "--appearance-dim": "3", "--seed": "1", "--task": "object",
    "--compare": "found.json", "--json": "out/scores.json", "--reid": "nowhere",
    "--model": "nowhere", "--subset": "novel", "--relations": "few.csv", "--rate": "1",
    "--report": "out/page.html", "--tracks-out": "out/tracks.json", "--num-processes": "2",
    "--process-id": "1",
    "--annotated-tracks": None, "--only-predicted": None, "--diagnose": None,
}  # fmt: skip
ELSEWHERE = {"--help", "--out", "--predictions", "--allow-code"}
COMMANDS = [
    "predict --tracklets clip.csv --size 320x240 --out out/r.csv",
    "predict --tracklets clip.csv --annotations set --out out/r.json",
    "predict --data detected --split test --out out/r.csv",
    "track --detections clip.csv --out out/t.json",
    "prepare vidor --annotations set --out out/records",
    "prepare vidor --annotations set --tracklets clip.csv --out out/records",
    "prepare scenes --count 2 --out out/records",
    "evaluate --annotations set --split test --predictions found.json",
    "report --predictions found.json --out out/r.html",
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    rows = [
        f"{k},{number},{name},{x + 3 * k},100,{x + 3 * k + side},{100 + side},0.9\n"
        for k in [*range(20), *range(25, 50)]
        for number, name, x, side in [(0, "dog", 10, 60), (3, "ball", 100, 15)]
    ]
    for name, count in [("clip", None), ("few", 8)]:
        (folder / f"{name}.csv").write_text(
            "frame,id,class,x1,y1,x2,y2,score\n" + "".join(rows[:count])
        )
    for name in ("clip", "second"):
        save(folder / "set" / "test" / f"{name}.json", annotation(name, 50))
    save(folder / "other" / "train" / "else.json", annotation("else"))
    (folder / "glove.txt").write_text("dog 1 2\nball 3 4\n")
    write_video(folder / "dark.mp4", [0 * moving_square(0)] * 3)
    vrdjax.prepare("vidor", folder / "records", annotations=folder / "set")
    vrdjax.prepare(
        "vidor", folder / "detected", annotations=folder / "set", tracklets=folder / "clip.csv"
    )
    boxes = [[[x + k, 10, x + k + 20, 40] for k in range(50)] for x in (10, 100)]
    hit = {"triplet": ["dog", "chase", "ball"], "score": 1, "duration": [0, 50]}
    save(folder / "found.json", {"clip": [hit | {"sub_traj": boxes[0], "obj_traj": boxes[1]}]})
    shutil.copytree(vrdjax.load().paths[0], folder / "model")
    return folder


def contents(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_acts_or_is_refused(inputs, monkeypatch, capsys, command):
    monkeypatch.chdir(inputs)
    model, load = vrdjax.load("vidvrd-boxes"), vrdjax.load
    monkeypatch.setattr(
        vrdjax, "load", lambda *a, **k: load(*a, **k) if a or k else model, raising=False
    )

    def outcome(words):
        shutil.rmtree("out", ignore_errors=True)
        return main(words), capsys.readouterr().out, contents(inputs / "out")

    words = command.split()
    plain = outcome(words)
    assert plain[0] == 0
    parser = make_parser()._subparsers._group_actions[0].choices[words[0]]
    flags = {each.option_strings[-1] for each in parser._actions if each.option_strings}
    for flag in sorted(flags - ELSEWHERE):
        changed = words.copy()
        if flag in words:
            changed[words.index(flag) + 1] = VALUES[flag]
        else:
            changed += filter(None, [flag, VALUES[flag]])
        assert outcome(changed) != plain, flag


@pytest.mark.parametrize(
    "command",
    [
        "track --detections {}/t.txt --out=~/t.txt",
        "track --detections t.txt --out link.txt",
        "track --detections clip.csv --class-names t.txt --out ./set/../t.txt",
        "predict --tracklets set/test --size 320x240 --out set/test/clip.json",
        "predict --tracklets clip.csv --annotations set --out set/test/clip.json",
        "predict --model model --tracklets clip.csv --size 320x240 --out model/manifest.json",
        "predict --data records --split test --out records/features.json",
        "predict --video dark.mp4 --out r.csv --overlay ~/dark.mp4",
        "evaluate --annotations set --split test --predictions none --json set/test/clip.json",
        "train --config demo --workdir . --config.data.dir=records --config.train.init_from=export",
    ],
)
def test_no_output_replaces_an_input(inputs, tmp_path, monkeypatch, capsys, command):
    folder = shutil.copytree(inputs, tmp_path / "copy")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    shutil.copy("clip.csv", "t.txt")
    shutil.copytree("model", "export")
    os.symlink("t.txt", "link.txt")
    before = contents(folder)
    run(*command.format(folder).split(), status=2)
    assert "also an input" in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_folder(tmp_path, number):
    command = [
        sys.executable,
        "-m",
        "vrdjax",
        "prepare",
        "scenes",
        "--count",
        "100000",
        "--out",
        "r",
    ]
    process = subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    wait_until(lambda: any(tmp_path.rglob("*tfrecord*")), process)
    process.send_signal(number)
    finish(process, 128 + number)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        ("vidvrd_best", "loss.link_weight=1"),
        ("vidvrd_best", "model.decoder_layers=1"),
        ("vidvrd_best", "model.dim=8"),
        ("vidvrd", "pairs.dim=8"),
        ("vidvrd", "inference.spans=1"),
    ],
)
def test_a_setting_that_does_nothing_is_refused(inputs, tmp_path, config, setting):
    key, value = setting.split("=")
    data = {"data.dir": inputs / "records", "data.train_split": "test"}
    with pytest.raises(InputError, match=f"{key} does nothing"):
        vrdjax.train(config, tmp_path / "run", data | {key: value})
    with pytest.raises(InputError, match=f"{key} does nothing"):  # and so it is in a config file
        vrdjax.train(
            vrdjax.load_config(config, {key: int(value) * 7 if "dim" not in key else 40}),
            tmp_path / "run",
            data,
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda model, video: model.predict(video, nonsense=3),
        lambda model, video: model.predict(video, size=(9, 9)),
        lambda model, video: model.predict(video, threshold="high"),
        lambda model, video: model.predict(3),
        lambda model, video: model.predict([video]),
        lambda model, video: model.predict("clip.csv", size="320x240"),
        lambda model, video: model.predict(vrdjax.Video("v", "9", 9, 9)),
        lambda model, video: model.predict(vrdjax.Video("v", 9, 9, 9, [vrdjax.Tracklet(3, 0, [])])),
        lambda model, video: list(model.predict_videos(["clip.csv"])),
        lambda model, video: vrdjax.load(3),
        lambda model, video: vrdjax.track(detections=[]),
        lambda model, video: vrdjax.FrontEnd(every="2"),
        lambda model, video: vrdjax.TrackerSettings(min_score=30),
        lambda model, video: vrdjax.prepare("scenes", "out", count="3"),
        lambda model, video: vrdjax.evaluate("set", "test", "found.json", videos="clip"),
        lambda model, video: vrdjax.train({}, "out"),
    ],
)
def test_a_wrong_type_or_keyword_is_an_input_error(inputs, monkeypatch, call):
    monkeypatch.chdir(inputs)
    with pytest.raises(InputError):
        call(vrdjax.load(), vrdjax.Video("v", 9, 9, 9))


def test_the_library_leaves_its_callers_process_alone(inputs, tmp_path):
    script = f"""
import json, logging, os, signal, sys, jax, vrdjax
def state():
    handlers = [str(signal.getsignal(each)) for each in (signal.SIGTERM, signal.SIGHUP)]
    return [dict(os.environ), dict(jax.config.values), handlers, sys.path[:], logging.root.level]
before = state()
settings = {{"data.dir": "records", "data.train_split": "test", "train.steps": 2}}
vrdjax.train("vidvrd_best", {str(tmp_path / "run")!r}, settings)
vrdjax.load().predict("clip.csv", size=(320, 240))
after = state()
after[1] = {{name: after[1][name] for name in before[1]}}
print(json.dumps([before, after], default=str))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=inputs, capture_output=True, check=True
    )
    before, after = json.loads(result.stdout)
    assert after == before
