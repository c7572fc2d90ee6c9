"""Timing whole processes. This module is light, so that it adds nothing to their memory."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str

    @property
    def result(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def python(
    *words: object, watch: Callable[[float], None] | None = None, **options: Any
) -> Measured:
    """Run Python with these arguments. `watch` is told the time now and then."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        command = [sys.executable, *map(str, words)]
        process = subprocess.Popen(command, stdout=output, stderr=errors, **options)
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch else 0))[0]:
            assert watch
            watch(time.perf_counter() - start)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if ended[1]:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()[-3000:]}")
        return Measured(seconds, ended[2].ru_maxrss / 1024, output.read())


def vrdjax(*words: object, **options: Any) -> Measured:
    return python("-m", "vrdjax", *words, **options)


def call(module: str, function: str, *arguments: Any) -> Any:
    """Call a function in a process of its own."""
    script = f"import json; {_script(module, function, arguments)}; print(json.dumps(result))"
    return python("-c", script).result


@contextlib.contextmanager
def contestant(module: str, function: str, *arguments: Any) -> Iterator[Callable[[], Any]]:
    """A process of its own, in which `function` prepares a trial and returns it.

    Each call of what this gives runs that trial once. It does nothing before the first call.
    """
    script = (
        f"import json, sys; sys.stdin.buffer.peek(1); {_script(module, function, arguments)}\n"
        "for _ in sys.stdin: print('\\nresult', json.dumps(result()), flush=True)"
    )
    command = [sys.executable, "-c", script]
    shares_gpu = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stderr=errors, env=shares_gpu, **pipes) as process,
    ):

        def trial() -> Any:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith("result "):
                    return json.loads(line.removeprefix("result "))
            errors.seek(0)
            raise RuntimeError(f"{module}.{function} failed:\n{errors.read()[-3000:]}")

        yield trial


def in_turns(*entries: tuple[Any, ...], rounds: int = 3) -> list[list[Any]]:
    """The results of each `contestant`, which take turns while the others wait."""
    with contextlib.ExitStack() as stack:
        trials = [stack.enter_context(contestant(*entry)) for entry in entries]
        results = [[trial() for trial in trials] for _ in range(rounds)]
    return [list(each) for each in zip(*results, strict=True)]


def seconds(function: Callable[[], object], at_least: float = 1.0) -> float:
    """The best of as many calls as take so long."""
    times: list[float] = []
    while sum(times) <= at_least:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def print_ratio(name: str, ours: float, theirs: Sequence[float]) -> None:
    """`theirs` are PyTorch's rates: eager, and perhaps compiled."""
    peers = ", compiled ".join(f"{each:.4g}" for each in theirs)
    print(f"{name}: {ours:.4g}/s; PyTorch {peers}; {ours / max(theirs):.2f} x", flush=True)


def _script(module: str, function: str, arguments: object) -> str:
    values = json.loads(json.dumps(arguments, default=str))
    return f"import {module} as m; result = m.{function}(*{values!r})"
