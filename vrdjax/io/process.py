"""The caller's process: its limits, and its signals and environment, which we only ever borrow."""

import contextlib
import os
import pathlib
import signal
import threading
from collections.abc import Callable, Iterator, Sequence

STOPS = signal.SIGTERM, signal.SIGHUP
CGROUP_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # in versions 2 and 1


@contextlib.contextmanager
def handling(numbers: Sequence[int], handler: Callable[[int], None]) -> Iterator[None]:
    """Off the main thread, where Python allows no handlers, this does nothing."""
    if threading.current_thread() is not threading.main_thread():
        numbers = ()
    before = {n: signal.signal(n, lambda number, _: handler(number)) for n in numbers}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def unwinding() -> contextlib.AbstractContextManager[None]:
    """A signal that would end the process at once raises `SystemExit`, so drafts are removed."""

    def stop(number: int) -> None:
        raise SystemExit(128 + number)

    return handling([n for n in STOPS if signal.getsignal(n) == signal.SIG_DFL], stop)


@contextlib.contextmanager
def environment(**defaults: str) -> Iterator[None]:
    """Set these variables, unless they are set; afterwards, undo that and any other change."""
    before = dict(os.environ)
    os.environ.update({name: value for name, value in defaults.items() if name not in before})
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update({k: value for k, value in before.items() if os.environ.get(k) != value})


def memory_limit(root: pathlib.Path = pathlib.Path("/")) -> int:
    """In bytes: the machine's memory, or less if a container or a scheduler says so."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    groups = root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller in CGROUP_LIMITS:
            own = pathlib.PurePath(group.lstrip("/"))
            for level in (own, *own.parents):
                file = root / "sys/fs/cgroup" / controller / level / CGROUP_LIMITS[controller]
                if file.exists() and (text := file.read_text().strip()).isdecimal():
                    limits.append(int(text))
    return min(limits)
