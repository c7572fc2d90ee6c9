"""A run's folder: who may write to it, and whether a config continues the run that is there."""

import contextlib
import fcntl
from collections.abc import Iterator

import msgspec
from etils import epath

from vrdjax import __version__
from vrdjax.errors import InputError
from vrdjax.io.files import MANIFEST, PARTIAL, is_remote, remove_drafts
from vrdjax.io.json_files import Json, read_json, write_json
from vrdjax.progress import note
from vrdjax.records.folder import Records
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.config import Config, checked, flattened, is_within
from vrdjax.training.optimizer import make_schedule
from vrdjax.training.task import (
    Buildable,
    Module,
)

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
    metadata: Json = msgspec.field(name="facts")
    vrdjax_version: str = ""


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


def require_same_run(workdir: epath.Path, task: Buildable[Module], records: Records) -> None:
    """Refuse a config or data that differ from those of the run there, if there is one."""
    steps, is_exported = Checkpoints(workdir).steps(), (workdir / "export" / MANIFEST).exists()
    if not (steps or is_exported):
        return
    settings, data = read_run(workdir)
    old, new = checked(settings, type(task.config)), task.config
    differences = _differences(old, new, (*FREE_TO_CHANGE, *task.unused_settings()))
    if data.fingerprint != records.fingerprint(new.data.train_split):
        differences.append(f"the training data in {records.path} is not what it began with")
    if not steps and new.train.steps != old.train.steps:
        differences.append("it has finished, and has no checkpoint to go on from")
    if steps and new.train.steps < steps[-1]:
        differences.append(f"train.steps is {new.train.steps}, below step {steps[-1]}")
    if differences:
        raise InputError(
            f"{workdir} holds another run: {'; '.join(differences)}. Choose another --workdir"
        )
    if steps and steps[-1] < new.train.steps:
        before, after = (float(make_schedule(each.train)(steps[-1])) for each in (old, new))
        if before != after:
            note(
                f"train.steps was {old.train.steps}, and the schedule scales with it: the "
                f"learning rate goes from {before:.1e} to {after:.1e} at step {steps[-1]}"
            )


def record(workdir: epath.Path, task: Buildable[Module], records: Records) -> None:
    fingerprint = records.fingerprint(task.config.data.train_split)
    write_json(workdir / CONFIG, task.config)
    write_json(
        workdir / DATA, RunData(fingerprint, msgspec.to_builtins(task.metadata), __version__)
    )


def read_run(workdir: epath.Path) -> tuple[Json, RunData]:
    if not (workdir / CONFIG).exists():
        raise InputError(f"{workdir} has no {CONFIG}; expected the --workdir of a training run")
    return read_json(workdir / CONFIG, Json), read_json(workdir / DATA, RunData)


def _differences(old: Config, new: Config, free: tuple[str, ...]) -> list[str]:
    before, after = (dict(flattened(msgspec.to_builtins(config))) for config in (old, new))
    return [
        f"{key} was {before.get(key)!r}, and is now {value!r}"
        for key, value in after.items()
        if value != before.get(key) and not any(is_within(key, name) for name in free)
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
