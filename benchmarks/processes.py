"""Timing whole processes. This module is light, so that it adds nothing to their memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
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
    """Call a function in a process of its own, which then holds the GPU alone."""
    values = json.loads(json.dumps(arguments, default=str))
    script = f"import json, {module} as m; print(json.dumps(m.{function}(*{values!r})))"
    return python("-c", script).result
