"""Keeping the devices busy: steps compiled ahead, and batches loaded ahead."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic

import jax

from vrdjax.backend import backend
from vrdjax.records.loader import prefetch, worker_threads
from vrdjax.training import distributed
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.state import AbstractModel, TrainState
from vrdjax.training.step import Metrics, make_step
from vrdjax.training.task import (
    Batch,
    Item,
    Module,
    Trainable,
)


class Stepper(Generic[Batch]):
    def __init__(
        self,
        task: Trainable[Module, Item, Batch],
        abstract: AbstractModel[Module],
        batches: TrainingBatches[Module, Item, Batch],
        like: TrainState,
    ) -> None:
        self.batches, self.mesh = batches, distributed.make_mesh(jax.devices())
        self._state_shapes = distributed.shapes_on(like, distributed.replicated(self.mesh))
        self.step = make_step(task, abstract, self.mesh)
        self._compiler = ThreadPoolExecutor(worker_threads(most=8), thread_name_prefix="compile")
        self._compiled: dict[int, Future[jax.stages.Compiled]] = {}
        self._tracing = threading.Lock()  # one at a time, so that the first bucket is ready first

    def compile(self, steps: range) -> None:
        """Start compiling for every bucket that these steps need."""
        for step in steps[: 2 * self.batches.order.steps_per_epoch]:
            self._compilation(self.batches.bucket(step))

    def run(self, state: TrainState, steps: range) -> Iterator[tuple[TrainState, Metrics]]:
        """The state and metrics after each step. Asking for the next destroys that state."""
        state = distributed.to_devices(state, distributed.replicated(self.mesh))
        on_cpu = backend().shares_memory
        threads = 1 if on_cpu else worker_threads()
        for step, batch in zip(
            steps, prefetch(self._load, steps, threads, 2 * threads), strict=True
        ):
            # `jit` finds that executable. Called directly, one with a callback is dispatched by
            # JAX's Python code, which takes milliseconds.
            self._compilation(self.batches.bucket(step)).result()
            state, metrics = self.step(state, batch)
            if on_cpu:  # several CPU devices deadlock when steps pile up
                jax.block_until_ready(metrics)
            yield state, metrics

    def close(self) -> None:
        self._compiler.shutdown(wait=False, cancel_futures=True)

    def _load(self, step: int) -> Batch:
        return distributed.to_devices(self.batches(step), distributed.by_example(self.mesh))

    def _compilation(self, bucket: int) -> Future[jax.stages.Compiled]:
        if bucket not in self._compiled:
            self._compiled[bucket] = self._compiler.submit(self._compile, bucket)
        return self._compiled[bucket]

    def _compile(self, bucket: int) -> jax.stages.Compiled:
        with self._tracing:
            shapes, sharding = self.batches.shapes(bucket), distributed.by_example(self.mesh)
            lowered = self.step.lower(self._state_shapes, distributed.shapes_on(shapes, sharding))
        return lowered.compile()
