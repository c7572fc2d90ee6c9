"""A run from start to finish: resume or begin, train, score, export."""

import contextlib
import time
from collections.abc import Callable
from typing import Generic

import jax
import msgspec
import numpy as np

from vrdjax.backend import backend
from vrdjax.errors import InputError
from vrdjax.io.files import PathLike, as_path, remove_folder
from vrdjax.io.json_files import Json, write_json
from vrdjax.progress import note, progress
from vrdjax.records.folder import Records
from vrdjax.records.splits import find_split
from vrdjax.training import workdir as workdirs
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.checkpoint import CheckpointInfo, Checkpoints
from vrdjax.training.config import checked
from vrdjax.training.distributed import from_leader, is_leader, on_leader
from vrdjax.training.export import read_export, write_export
from vrdjax.training.inference import Predictor, read_items, score_split
from vrdjax.training.logs import MetricsLog
from vrdjax.training.preemption import Preempted, watching_signals
from vrdjax.training.state import SKIPPED, AbstractModel, TrainState, blank_state, random_weights
from vrdjax.training.step import Metrics
from vrdjax.training.stepper import Stepper
from vrdjax.training.task import (
    Batch,
    Item,
    Module,
    Tally,
    Task,
    Weights,
)

PATIENCE = 50  # steps in a row with a loss or gradient that is not finite, before giving up


class Run(Generic[Module, Item, Batch, Tally]):
    """`first_weights` makes the weights of step 0 from random ones."""

    def __init__(
        self,
        task: Task[Module, Item, Batch, Tally],
        records: Records,
        workdir: PathLike,
        first_weights: Callable[[Weights], Weights],
    ) -> None:
        self.task, self.records, self.workdir = task, records, as_path(workdir)
        self.config, self.first_weights = task.config.train, first_weights
        parts = jax.device_count() * self.config.accumulate
        if self.config.batch_size % parts:
            raise InputError(
                f"train.batch_size is {self.config.batch_size}; make it a multiple of {parts} "
                f"({jax.device_count()} devices x train.accumulate {self.config.accumulate})"
            )
        wanted = task.config.data.validation_split
        self.validation = self._split(wanted) or (wanted and self._split("validation"))
        self.test = self._split(task.config.data.test_split) or self.validation
        if self.test == task.config.data.train_split:
            note(f"the scores will be on {self.test}, which is trained on; see data.test_split")
        self.batches = TrainingBatches(task, records)
        self.abstract = AbstractModel(task)
        self.checkpoints = Checkpoints(workdir)
        self._predictor: Predictor[Task[Module, Item, Batch, Tally]] | None = None
        self._log: MetricsLog | None = None
        self._last_update = 0, 0  # (step, updates applied by then)

    def __call__(self) -> Json:
        """The scores on the test split."""
        with contextlib.ExitStack() as stack:
            on_leader(lambda: stack.enter_context(workdirs.locked(self.workdir)))
            on_leader(lambda: workdirs.require_same_run(self.workdir, self.task, self.records))
            scores = on_leader(self._finished_scores)
            if scores is None:
                on_leader(lambda: workdirs.record(self.workdir, self.task, self.records))
                weights = self._train(stack)
                scores = self._score(weights, self.test) if self.test else {}
                on_leader(self.checkpoints.wait)
                on_leader(lambda: self._export(weights, scores))
            on_leader(lambda: write_json(self.workdir / "scores.json", scores))
            return scores

    def _train(self, stack: contextlib.ExitStack) -> Weights:
        should_stop = stack.enter_context(watching_signals())
        state = blank_state(self.task, self.abstract)
        stepper = Stepper(self.task, self.abstract, self.batches, state)
        stack.callback(stepper.close)
        start, state = self._begin(state, stepper)
        steps = range(start, self.config.steps)
        if is_leader():
            self._log = MetricsLog(self.workdir, start)
            stack.callback(self._log.close)
            stack.callback(self.checkpoints.wait)

        results = stepper.run(state, steps)
        if is_leader():
            results = progress(results, "step", steps.stop, start)
        self._last_update = start, start - int(state.counters[SKIPPED])
        self._clock = start, time.perf_counter()
        for step, (state, metrics) in enumerate(results, start + 1):
            stopping = should_stop(step) and step < steps.stop
            self._after_step(step, state, metrics, must_save=stopping or step == steps.stop)
            if stopping:
                on_leader(self.checkpoints.wait)
                note(f"saved step {step} and stopped; the same command resumes")
                raise Preempted
        weights: Weights = jax.device_get(state.weights)
        return weights

    def _begin(self, blank: TrainState, stepper: Stepper[Batch]) -> tuple[int, TrainState]:
        """The leader's newest sound checkpoint, or else the first state."""
        likely_start = on_leader(lambda: max(self.checkpoints.steps(), default=0))
        stepper.compile(range(likely_start, self.config.steps))
        state = blank

        def load() -> int:
            nonlocal state
            step, state = self.checkpoints.restore_latest(blank) or (0, blank)
            if step:
                note(f"resuming from step {step}")
            else:
                state = blank._replace(weights=self.first_weights(random_weights(self.task)))
            return step

        return on_leader(load), from_leader(state)

    def _after_step(self, step: int, state: TrainState, metrics: Metrics, must_save: bool) -> None:
        def every(period: int) -> bool:
            return period > 0 and (step % period == 0 or step == self.config.steps)

        evaluates = self.validation and every(self.config.evaluate_every)
        if step % PATIENCE == 0 or step == self.config.steps:
            self._require_progress(step, int(metrics[SKIPPED]))
        scores: Json = {}
        if step == 1 or every(self.config.log_every) or evaluates:
            row = self._row(step, metrics)
            if evaluates:
                scores = self._score(jax.device_get(state.weights), self.validation)
                row |= {f"validation/{k}": v for k, v in scores.items() if isinstance(v, float)}
            self._write(step, row)
        if must_save or evaluates or every(self.config.checkpoint_every):
            on_leader(lambda: self._save(state, CheckpointInfo(step, scores)))

    def _row(self, step: int, metrics: Metrics) -> dict[str, float]:
        row = {name: value.item() for name, value in jax.device_get(metrics).items()}
        examples = (step - self._clock[0]) * self.config.batch_size
        return row | {"examples_per_second": examples / (time.perf_counter() - self._clock[1])}

    def _write(self, step: int, row: dict[str, float]) -> None:
        if self._log:
            self._log.write(step, row)
            headline = [f"{k} {v:.2f}" for k, v in row.items() if k.startswith("validation/")][:1]
            if step == 1 or headline or step % max(self.config.steps // 10, 1) == 0:
                note(", ".join([f"step {step}: loss {row['loss']:.4f}", *headline]))
        self._clock = step, time.perf_counter()

    def _require_progress(self, step: int, skipped: int) -> None:
        last_step, last_updates = self._last_update
        if step - skipped > last_updates:
            self._last_update = step, step - skipped
        elif step - last_step >= PATIENCE or step == skipped:
            raise InputError(
                f"the loss or its gradient was not finite in any of steps {last_step + 1} to "
                f"{step}, which were skipped; lower train.learning_rate"
            )

    def _save(self, state: TrainState, info: CheckpointInfo) -> None:
        assert self._log
        self._log.sync()
        # On a CPU, `device_get` gives views of buffers that the next step overwrites.
        state = jax.tree.map(
            np.array if backend().shares_memory else np.asarray, jax.device_get(state)
        )
        if not all(np.isfinite(array).all() for array in state.weights.values()):
            raise InputError(f"the weights overflowed by step {info.step}; lower the learning rate")
        self.checkpoints.save(state, info, self.config.keep_checkpoints)

    def _score(self, weights: Weights, split: str) -> Json:
        return score_split(self._predictor_of(weights), self.records, split)

    def _predictor_of(self, weights: Weights) -> Predictor[Task[Module, Item, Batch, Tally]]:
        if self._predictor is None:
            self._predictor = Predictor(self.task, weights, self.abstract)
        else:
            self._predictor.use(weights)
        return self._predictor

    def _export(self, weights: Weights, scores: Json) -> None:
        task = self.task
        if self.validation:
            items = read_items(task, self.records, self.validation, annotated=True)
            task = task.tuned(self._predictor_of(weights), items)
            workdirs.record(self.workdir, task, self.records)
        (self.workdir / "scores.json").unlink(missing_ok=True)
        if (self.workdir / "export").exists():
            remove_folder(self.workdir / "export")
        write_export(self.workdir / "export", task, weights, self.config.steps, scores)

    def _finished_scores(self) -> Json | None:
        try:
            info, _ = read_export(self.workdir / "export")
        except InputError:
            return None
        now = msgspec.json.decode(msgspec.json.encode(self.task.config))
        before = msgspec.json.decode(
            msgspec.json.encode(checked(info.config, type(self.task.config)))
        )
        is_scored_alike = before.get("inference") == now.get("inference") and all(
            before["data"][key] == now["data"][key] for key in ("test_split", "validation_split")
        )
        if info.step != self.config.steps or (not is_scored_alike and self.checkpoints.steps()):
            return None
        note(f"{self.workdir} has finished its {info.step} steps")
        return info.scores

    def _split(self, split: str) -> str:
        """`split`, if the records have it."""
        return split if split and find_split(split, self.records.splits) else ""
