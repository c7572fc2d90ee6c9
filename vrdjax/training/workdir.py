"""A run's folder: who may write to it, and whether a config continues the run that is there."""

import contextlib
import fcntl
from collections.abc import Iterator
from typing import Any

import msgspec
from etils import epath

from vrdjax.errors import InputError
from vrdjax.io.files import MANIFEST, PARTIAL, is_remote, remove_drafts
from vrdjax.io.json_files import read_json, write_json
from vrdjax.records.folder import Records
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.config import checked, flattened
from vrdjax.training.task import Task

CONFIG, DATA, LOCK = "config.json", "data.json", ".lock"

# Settings that leave the model, the data and the mathematics of a step as they were.
FREE_TO_CHANGE = (
    "data.dir",
    "data.cache_share",
    "data.inference_batch",
    "data.validation_split",
    "data.test_split",
    "inference.",
    "train.steps",
    "train.accumulate",
    "train.init_from",
    "train.log_every",
    "train.evaluate_every",
    "train.checkpoint_every",
    "train.keep_checkpoints",
)


class RunData(msgspec.Struct):
    fingerprint: str
    facts: dict[str, Any]


@contextlib.contextmanager
def locked(workdir: epath.Path) -> Iterator[None]:
    """The system releases the lock when its process dies. An object store has no such lock."""
    _require_empty_or_run(workdir)
    workdir.mkdir(parents=True, exist_ok=True)
    if is_remote(workdir):
        yield
        return
    with open(workdir / LOCK, "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another run is using {workdir}; wait for it, or choose another --workdir"
            ) from None
        remove_drafts(workdir)
        yield


def claim(workdir: epath.Path, task: Task, records: Records) -> None:
    """Record this run's config and data, unless they differ from those of the run there."""
    fingerprint = records.fingerprint(task.config.data.train_split)
    data = RunData(fingerprint, msgspec.to_builtins(task.facts))
    steps, is_exported = Checkpoints(workdir).steps(), (workdir / "export" / MANIFEST).exists()
    if steps or is_exported:
        old_config, old_data = read_run(workdir)
        differences = _differences(checked(old_config, type(task.config)), task.config)
        if old_data.fingerprint != data.fingerprint:
            differences.append(f"the training data in {records.path} is not what it began with")
        if not steps and task.config.train.steps != old_config["train"]["steps"]:
            differences.append("it has finished, and has no checkpoint to go on from")
        if steps and task.config.train.steps < steps[-1]:
            differences.append(f"train.steps is {task.config.train.steps}, below step {steps[-1]}")
        if differences:
            raise InputError(
                f"{workdir} holds another run: {'; '.join(differences)}. Choose another --workdir"
            )
    write_json(workdir / CONFIG, task.config)
    write_json(workdir / DATA, data)


def read_run(workdir: epath.Path) -> tuple[dict[str, Any], RunData]:
    if not (workdir / CONFIG).exists():
        raise InputError(f"{workdir} has no {CONFIG}; expected the --workdir of a training run")
    return read_json(workdir / CONFIG, dict[str, Any]), read_json(workdir / DATA, RunData)


def _differences(old: Any, new: Any) -> list[str]:
    before, after = (dict(flattened(msgspec.to_builtins(config))) for config in (old, new))
    return [
        f"{key} was {before[key]!r}, and is now {value!r}"
        for key, value in after.items()
        if value != before[key] and not key.startswith(FREE_TO_CHANGE)
    ]


def _require_empty_or_run(workdir: epath.Path) -> None:
    if not workdir.exists():
        return
    names = {entry.name for entry in workdir.iterdir() if not entry.name.endswith(PARTIAL)}
    taken = names & {CONFIG, "metrics.jsonl", "scores.json", "checkpoints", "export"}
    if taken and not names & {LOCK, DATA}:
        raise InputError(
            f"{workdir} has a {min(taken)} that is not from vrdjax; choose another --workdir"
        )
