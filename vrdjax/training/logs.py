"""A run's metrics, as JSON Lines and as TensorBoard events."""

import json
import math
import pathlib
import tempfile
from collections.abc import Mapping
from typing import Any

from etils import epath

from vrdjax.io.files import is_remote, new_file
from vrdjax.io.process import environment

METRICS = "metrics.jsonl"
EVENTS = "tensorboard"


class MetricsLog:
    """Continues after `step`, forgetting whatever an interrupted run logged later."""

    def __init__(self, workdir: epath.Path, step: int) -> None:
        self.workdir = workdir
        # An object store cannot append, so `sync` uploads a local copy.
        self._scratch = tempfile.TemporaryDirectory() if is_remote(workdir) else None
        self.folder = pathlib.Path(self._scratch.name if self._scratch else workdir)
        text = (workdir / METRICS).read_text() if (workdir / METRICS).exists() else ""
        whole_lines = text.split("\n")[:-1]
        with new_file(self.folder / METRICS) as file:
            file.writelines(
                f"{line}\n".encode() for line in whole_lines if json.loads(line)["step"] <= step
            )
        self._lines = (self.folder / METRICS).open("a")
        self._events = _event_writer(self.folder / EVENTS, purge_step=step + 1)

    def write(self, step: int, metrics: Mapping[str, float]) -> None:
        finite = {name: value for name, value in metrics.items() if math.isfinite(value)}
        row = {"step": step, "loss": None} | finite
        print(json.dumps(row), file=self._lines, flush=True)
        for name, value in finite.items():
            self._events.add_scalar(name, value, step)

    def sync(self) -> None:
        self._events.flush()
        if self._scratch:
            (self.workdir / EVENTS).mkdir(exist_ok=True)
            for file in [self.folder / METRICS, *(self.folder / EVENTS).iterdir()]:
                (self.workdir / file.relative_to(self.folder)).write_bytes(file.read_bytes())

    def close(self) -> None:
        self.sync()
        self._events.close()
        self._lines.close()


def _event_writer(folder: pathlib.Path, purge_step: int) -> Any:
    with environment():
        from tensorboardX import SummaryWriter

    return SummaryWriter(str(folder), purge_step=purge_step)
