"""Stopping at SIGTERM, on a step that every host agrees on."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

import jax
from jax.experimental import multihost_utils


class Preempted(SystemExit):
    """The run saved and stopped. Its status is that of a process ended by SIGTERM."""

    def __init__(self) -> None:
        super().__init__(128 + signal.SIGTERM)


@contextlib.contextmanager
def watching_sigterm() -> Iterator[Callable[[int], bool]]:
    """Gives a function to ask after every step whether to save and stop."""
    if jax.process_count() > 1:  # JAX's own handler tells every host
        yield multihost_utils.reached_preemption_sync_point
    elif threading.current_thread() is not threading.main_thread():
        yield lambda step: False
    else:
        received = threading.Event()
        previous = signal.signal(signal.SIGTERM, lambda *_: received.set())
        try:
            yield lambda step: received.is_set()
        finally:
            signal.signal(signal.SIGTERM, previous)
