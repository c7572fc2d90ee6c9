"""Small models, files and processes for the tests."""

import fractions
import json
import os
import pathlib
import shutil
import socket
import subprocess
import sys
import time

import av
import numpy as np

import vrdjax
from vrdjax.commands import main
from vrdjax.records.folder import Records
from vrdjax.tasks import make_task
from vrdjax.training.export import read_export
from vrdjax.training.state import AbstractModel

NETWORKS = pathlib.Path(__file__).parent / "nn" / "pretrained" / "samples"

TINY = {
    "model.dim": 16,
    "model.hidden_dim": 16,
    "model.heads": 2,
    "model.decoder_layers": 1,
    "model.appearance": False,
    "data.validation_split": "test[::2]",
    "train.batch_size": 8,
    "train.steps": 60,
    "train.log_every": 1,
    "train.evaluate_every": 20,
    "train.checkpoint_every": 10,
}


def task_for(records, config="demo", **overrides):
    settings = {key.replace("__", "."): value for key, value in overrides.items()}
    records = Records(records)
    return make_task(vrdjax.load_config(config, settings).to_dict(), records.metadata, records)


def noisy_weights(task, seed=0):
    """With no weight at zero or one, so that none can be left out unnoticed."""
    rng = np.random.default_rng(seed)
    return {
        name: (rng.normal(name.endswith(("scale", "variance")), 0.25, each.shape)).astype(
            np.float32
        )
        for name, each in sorted(AbstractModel(task).shapes.items())
    }


def annotation(video_id="clip", frames=6):
    """A dog that chases a ball."""

    def box(tid, x):
        return {"tid": tid, "bbox": {"xmin": x, "ymin": 10, "xmax": x + 20, "ymax": 40}}

    chase = {"subject_tid": 0, "object_tid": 3, "predicate": "chase"}
    return {
        "video_id": video_id,
        "width": 320,
        "height": 240,
        "frame_count": frames,
        "fps": 25,
        "subject/objects": [{"tid": 0, "category": "dog"}, {"tid": 3, "category": "ball"}],
        "trajectories": [[box(0, 10 + k), box(3, 100 + k)] for k in range(frames)],
        "relation_instances": [chase | {"begin_fid": 0, "end_fid": frames}],
    }


def track(category="dog", x=10, frames=range(6), **more):
    trajectory = {str(k): [x + k, 10, x + k + 20, 40] for k in frames}
    return {"category": category, "score": 0.9, "trajectory": trajectory, **more}


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def start_training(workdir, settings, *more, config="demo", devices=1, **options):
    """`python -m vrdjax.main`, as its own process."""
    command = [sys.executable, "-m", "vrdjax.main", "--config", config, "--workdir", str(workdir)]
    return subprocess.Popen(
        [*command, *flags(settings), *more],
        env=os.environ | {"JAX_NUM_CPU_DEVICES": str(devices)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def start_hosts(workdir, settings, count=2, devices=2, config="demo"):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
    more = ["--coordinator", address, "--num-processes", str(count), "--process-id"]
    return [
        start_training(workdir, settings, *more, str(k), config=config, devices=devices)
        for k in range(count)
    ]


def finish(process, status=0, timeout=400):
    try:
        output, _ = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert process.returncode == status, output
    return output


def wait_until(condition, process, timeout=300):
    deadline = time.monotonic() + timeout
    while not condition():
        assert process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def logged(workdir):
    path = workdir / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def last_step(workdir):
    return max((row["step"] for row in logged(workdir)), default=0)


def assert_same_weights(first, second):
    (_, ours), (_, theirs) = read_export(first), read_export(second)
    assert {k: v.tobytes() for k, v in ours.items()} == {k: v.tobytes() for k, v in theirs.items()}


def run(*words, status=0):
    """The `vrdjax` command, in this process."""
    assert main(list(map(str, words))) == status


def flags(settings):
    return [f"--config.{key}={value}" for key, value in settings.items()]


def train_and_resume(config, workdir, settings):
    """Train; and again from halfway, to the same weights. Returns the scores."""
    settings = {"train.steps": 8, "train.batch_size": 8} | settings
    settings["train.checkpoint_every"] = settings["train.steps"] // 2
    run("train", "--config", config, "--workdir", workdir, *flags(settings))
    later = shutil.ignore_patterns(str(settings["train.steps"]), "export")
    again = shutil.copytree(workdir, workdir.with_name("again"), ignore=later)
    scores = vrdjax.train(config, again, settings)
    assert_same_weights(workdir / "export", again / "export")
    return scores


def scores_of_commands(model, records, out, *truth):
    """What `evaluate` makes of what `predict` writes for the test split."""
    run("predict", "--model", model, "--data", records, "--split", "test", "--out", out)
    run("evaluate", *truth, "--split", "test", "--predictions", out, "--json", f"{out}.scores")
    return json.loads(pathlib.Path(f"{out}.scores").read_text())


def uav_name(person, action=0, setup=0):
    return f"P{person:03d}S{setup:02d}G10B00H10UC102000LC092000A{action:03d}R0_09131758"


def skeleton_text(frames):
    """Each frame is a list of (id, [joint, 3])."""
    lines = [len(frames)]
    for bodies in frames:
        lines.append(len(bodies))
        for body, joints in bodies:
            lines += [f"{body} 0 1 1 1 1 0 0.1 0.2 2", len(joints)]
            lines += [f"{x} {y} {z} 0 0 0 0 0 0 0 0 2" for x, y, z in joints]
    return "".join(f"{line}\n" for line in lines)


def moving_square(frame, size=(96, 64)):
    """A bright square on black, moving right."""
    pixels = np.zeros((size[1], size[0], 3), np.uint8)
    pixels[8:24, 4 + frame : 20 + frame] = 255
    return pixels


def write_video(path, frames, ticks=None, rotation=0, options=None, mirrored=False, pixel_aspect=1):
    """At 10 frames a second; `ticks` are the frames' times, in tenths of a second."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream("libx264", 10, {"crf": "10", "bf": "0"})
        stream.height, stream.width = frames[0].shape[:2]
        stream.codec_context.sample_aspect_ratio = fractions.Fraction(pixel_aspect)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for tick, pixels in zip(ticks or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
