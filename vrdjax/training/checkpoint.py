"""Orbax checkpoints: written in the background, atomically, and verified when read."""

import contextlib
import os
import pathlib
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import jax
import msgspec

from vrdjax.errors import InputError
from vrdjax.io.files import MANIFEST, PathLike, as_path, new_folder, remove_drafts, remove_folder
from vrdjax.io.json_files import Json
from vrdjax.progress import note
from vrdjax.records.manifest import NewerFormatError, read_manifest, verified_files, write_manifest
from vrdjax.training.state import TrainState
from vrdjax.training.task import Weights

if TYPE_CHECKING:
    import orbax.checkpoint as ocp


class CheckpointInfo(msgspec.Struct):
    step: int
    scores: Json = {}  # on the validation split, headline first, if it was scored


class Checkpoints:
    """A run's `checkpoints/STEP/` folders. Only the leading host uses them."""

    def __init__(self, workdir: PathLike) -> None:
        self.folder = as_path(workdir) / "checkpoints"
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="checkpoint")
        self._saving: Future[None] | None = None

    def steps(self) -> list[int]:
        entries = self.folder.iterdir() if self.folder.exists() else ()
        return sorted(int(entry.name) for entry in entries if entry.name.isdigit())

    def info(self, step: int) -> CheckpointInfo:
        return read_manifest(self.folder / str(step), "checkpoint", CheckpointInfo)

    def best_step(self) -> int | None:
        scored = []
        for step in self.steps():
            with contextlib.suppress(InputError):  # a damaged one is not the best
                scored += [(score, step) for score in self.info(step).scores.values()][:1]
        return max(scored)[1] if scored else None

    def save(self, state: TrainState, info: CheckpointInfo, keep: int) -> None:
        """Start saving a state that is on the host; then keep the latest and the best."""
        self.wait()
        self._saving = self._writer.submit(self._write, state, info, keep)

    def wait(self) -> None:
        """Raises if the last save failed."""
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def restore(self, step: int, like: TrainState) -> TrainState:
        with tempfile.TemporaryDirectory() as scratch:
            for name, data in verified_files(self.folder / str(step), "checkpoint"):
                pathlib.Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                pathlib.Path(scratch, name).write_bytes(data)
            arrays = _orbax().restore(os.path.join(scratch, "state"), item=_named(like))
        state: TrainState = jax.tree.unflatten(
            jax.tree.structure(like), [arrays[name] for name in _named(like)]
        )
        return state

    def restore_latest(self, like: TrainState) -> tuple[int, TrainState] | None:
        """The newest sound checkpoint. Damaged ones after it are reported and set aside."""
        remove_drafts(self.folder)
        damaged: dict[int, InputError] = {}
        for step in reversed(self.steps()):
            try:
                state = self.restore(step, like)
            except NewerFormatError:
                raise
            except InputError as error:
                damaged[step] = error
                continue
            for later, damage in damaged.items():
                note(f"checkpoint {later} is damaged ({damage}); using checkpoint {step}")
                self._set_aside(later)
            return step, state
        if any((self.folder / str(step) / MANIFEST).exists() for step in damaged):
            raise InputError(
                f"every checkpoint is damaged ({damaged[max(damaged)]}); "
                f"remove {self.folder} to train from the start"
            )
        for step in damaged:  # the first upload was interrupted
            self._set_aside(step)
        return None

    def _set_aside(self, step: int) -> None:
        aside = self.folder / f"{step}.damaged"
        if aside.exists():
            remove_folder(aside)
        (self.folder / str(step)).rename(aside)

    def _write(self, state: TrainState, info: CheckpointInfo, keep: int) -> None:
        try:
            with new_folder(self.folder / str(info.step)) as draft:
                _orbax().save(draft / "state", _named(state))
                write_manifest(draft, "checkpoint", info)
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError
            reason = str(error).partition(" [")[0]
            raise InputError(
                f"{self.folder}: could not save step {info.step} ({reason}); "
                "earlier checkpoints are whole, so make room and run again"
            ) from None
        best = self.best_step()
        for step in self.steps()[:-keep]:
            if step != best:
                remove_folder(self.folder / str(step))


def _named(state: TrainState) -> Weights:
    return {
        jax.tree_util.keystr(path, simple=True, separator=".").replace("/", "."): leaf
        for path, leaf in jax.tree.leaves_with_path(state)
    }


def _orbax() -> "ocp.Checkpointer":
    """A checkpointer that waits for no other host."""
    import orbax.checkpoint as ocp  # slow to import, so it happens on the writing thread

    alone = ocp.options.MultiprocessingOptions(primary_host=0, active_processes={0})
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone, use_compression=False)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)
