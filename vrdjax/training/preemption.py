"""Stopping at SIGTERM or SIGHUP, on a step that every host agrees on."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

import jax
from jax.experimental import multihost_utils

from vrdjax.io import process


class Preempted(SystemExit):
    """The run saved and stopped. Its status is that of a process ended by SIGTERM."""

    def __init__(self) -> None:
        super().__init__(128 + signal.SIGTERM)


@contextlib.contextmanager
def watching_signals() -> Iterator[Callable[[int], bool]]:
    """Gives a function to ask after every step whether to save and stop."""
    numbers = [n for n in process.STOPS if signal.getsignal(n) != signal.SIG_IGN]
    if jax.process_count() > 1:  # JAX's own handler of SIGTERM tells every host
        others = [n for n in numbers if n != signal.SIGTERM]
        with process.handling(others, lambda _: signal.raise_signal(signal.SIGTERM)):
            yield multihost_utils.reached_preemption_sync_point
    else:
        received = threading.Event()
        with process.handling(numbers, lambda _: received.set()):
            yield lambda step: received.is_set()
