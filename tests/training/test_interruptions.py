"""Real processes, really killed."""

import functools
import resource
import signal
import time

import numpy as np
import pytest

from tests.support import (
    TINY,
    assert_same_weights,
    finish,
    last_step,
    logged,
    start_training,
    wait_until,
)
from vrdjax.training.checkpoint import Checkpoints

SETTINGS = TINY | {"data.test_split": "", "data.validation_split": "", "augment.crop": 0.5}


def is_saving(run):
    return any((run / "checkpoints").glob(".*.partial"))


def assert_same_run(run, expected):
    assert_same_weights(run / "export", expected / "export")
    assert [(r["step"], r["loss"]) for r in logged(run)] == [
        (r["step"], r["loss"]) for r in logged(expected)
    ]


@pytest.mark.slow
def test_sigterm_a_full_disk_and_a_kill_during_a_save_change_nothing(tmp_path, scenes):
    settings = SETTINGS | {"data.dir": scenes, "train.steps": 150}
    run, undisturbed = tmp_path / "run", start_training(tmp_path / "expected", settings)

    process = start_training(run, settings)
    wait_until(lambda: last_step(run) >= 3, process)
    process.terminate()
    assert "saved step" in finish(process, 128 + signal.SIGTERM)
    saved = Checkpoints(run).steps()
    assert saved[-1] == last_step(run)

    process = start_training(run, settings)
    wait_until(lambda: last_step(run) > saved[-1], process)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    assert "could not save" in finish(process, 2)
    assert Checkpoints(run).steps() == saved

    process = start_training(run, settings)
    wait_until(lambda: last_step(run) > saved[-1] + 25 and is_saving(run), process)
    process.kill()
    finish(process, -signal.SIGKILL)

    finish(start_training(run, settings))
    finish(undisturbed)
    assert_same_run(run, tmp_path / "expected")


@pytest.mark.long
def test_twenty_kills(tmp_path, scenes):
    """With the paper's 192 queries, and checkpoints of 20 MB."""
    sizes = {"model.dim": 256, "model.hidden_dim": 256, "model.anchor_centres": 48}
    settings = (
        SETTINGS
        | sizes
        | {
            "data.dir": scenes,
            "train.steps": 130,
            "train.batch_size": 4,
            "train.checkpoint_every": 3,
        }
    )
    run, rng, during_saves = tmp_path / "run", np.random.default_rng(0), 0
    undisturbed = start_training(tmp_path / "expected", settings)
    for kill in range(20):
        process = start_training(run, settings)
        if kill % 5 == 0:
            time.sleep(rng.uniform(0.5, 4))  # while it starts, restores or compiles
        else:
            target = last_step(run) + rng.integers(1, 5)
            wait_until(lambda target=target: last_step(run) >= target, process)
            if kill % 2:
                wait_until(functools.partial(is_saving, run), process)
            time.sleep(rng.uniform(0, 0.04))
        process.kill()
        finish(process, -signal.SIGKILL)
        during_saves += is_saving(run)
    finish(start_training(run, settings))
    finish(undisturbed)
    assert during_saves >= 3
    assert_same_run(run, tmp_path / "expected")
