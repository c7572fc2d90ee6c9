"""Several real processes on loopback."""

import json
import signal

import pytest

from tests.support import TINY, finish, last_step, logged, start_hosts, start_training, wait_until
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.distributed import HEARTBEAT_SECONDS

# The paper's 192 queries. Eleven test videos do not divide among the hosts.
SETTINGS = TINY | {
    "model.anchor_centres": 48,
    "model.appearance": True,
    "train.steps": 20,
    "train.learning_rate": 2e-4,
}


def assert_close_runs(run, expected):
    ours, theirs = ({row["step"]: row["loss"] for row in logged(each)} for each in (run, expected))
    assert len(ours) == len(logged(run))
    assert ours == pytest.approx(theirs, abs=1e-4)
    ours, theirs = (json.loads((each / "scores.json").read_text()) for each in (run, expected))
    assert ours.pop("zero_shot", {}) == pytest.approx(theirs.pop("zero_shot", {}), abs=0.01)
    assert ours == pytest.approx(theirs, abs=0.01)


@pytest.mark.slow
def test_two_hosts_of_two_devices_match_one_device(tmp_path, scenes):
    settings = SETTINGS | {"data.dir": scenes}
    for process in [
        *start_hosts(tmp_path / "two", settings),
        start_training(tmp_path / "one", settings),
    ]:
        finish(process)
    assert_close_runs(tmp_path / "two", tmp_path / "one")


@pytest.mark.long
def test_a_run_goes_from_two_hosts_to_one_to_two_and_survives_losing_one(tmp_path, scenes):
    settings = SETTINGS | {"data.dir": scenes, "train.steps": 120, "train.learning_rate": 2e-5}
    run, alone = tmp_path / "run", start_training(tmp_path / "expected", settings)

    leader, other = start_hosts(run, settings)
    wait_until(lambda: last_step(run) >= 3, leader)
    other.terminate()
    for process in (leader, other):
        finish(process, 128 + signal.SIGTERM)
    assert Checkpoints(run).steps()[-1] == last_step(run)

    process = start_training(run, settings)
    wait_until(lambda: last_step(run) >= 25, process)
    process.terminate()
    finish(process, 128 + signal.SIGTERM)

    for victim in (1, 0):
        hosts, target = start_hosts(run, settings), last_step(run) + 12
        wait_until(lambda target=target: last_step(run) >= target, hosts[0])
        hosts[victim].kill()
        hosts[1 - victim].communicate(timeout=HEARTBEAT_SECONDS + 30)
        assert hosts[1 - victim].returncode != 0

    for process in [*start_hosts(run, settings), alone]:
        finish(process)
    assert_close_runs(run, tmp_path / "expected")
