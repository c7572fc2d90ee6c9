"""Training runs, and exports from their checkpoints."""

from collections.abc import Mapping
from typing import Any, Literal

from ml_collections import ConfigDict

from vrdjax.api.model import load_member
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path, require_unused
from vrdjax.records.folder import Records
from vrdjax.tasks import make_task
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.config import load_config, overridden
from vrdjax.training.distributed import configure_runtime
from vrdjax.training.export import write_export
from vrdjax.training.loop import Run
from vrdjax.training.memory import reusing_memory
from vrdjax.training.stablehlo import STABLEHLO, serialized_inference
from vrdjax.training.state import Blueprint, blank_state
from vrdjax.training.task import Weights
from vrdjax.training.workdir import read_run


@reusing_memory()
def train(
    config: ConfigDict | PathLike, workdir: PathLike, overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Train, or resume, in `workdir`; then export, and return the scores.

    `config` is a `ConfigDict`, a file or a packaged config's name. `overrides` are settings such
    as `{"data.dir": "records"}`.
    """
    config = config if isinstance(config, ConfigDict) else load_config(config)
    config = overridden(config, overrides or {})
    if not config.data.dir:
        raise InputError("no records to train on; give --config.data.dir=RECORDS")
    configure_runtime()
    records = Records(config.data.dir)
    records.require_task(config.task)
    task = make_task(config.to_dict(), records.facts)

    def first_weights(random: Weights) -> Weights:
        weights = task.initial_weights(random, records)
        if not config.train.init_from:
            return weights
        source, source_weights, _ = load_member(config.train.init_from)
        with located(f"train.init_from {config.train.init_from}"):
            if source.config.task != config.task:
                raise InputError(f"it is a model for the task {source.config.task}")
            return task.adopt(weights, source, source_weights)

    return Run(task, records, workdir, first_weights)()


def export(
    workdir: PathLike,
    out: PathLike,
    step: int | Literal["best"] | None = None,
    stablehlo: bool = False,
) -> int:
    """Export a checkpoint, by default the latest, to the new folder `out`; return its step."""
    require_unused(out)
    configure_runtime()
    settings, data = read_run(as_path(workdir))
    task = make_task(settings, data.facts)
    checkpoints, blueprint = Checkpoints(workdir), Blueprint(task)
    steps = checkpoints.steps()
    chosen = checkpoints.best_step() if step == "best" else step or max(steps, default=None)
    if chosen is None or chosen not in steps:
        wanted = "checkpoint" if step is None else f"checkpoint {step}"
        raise InputError(f"{workdir} has no {wanted}; its steps are {steps or 'none yet'}")
    weights = checkpoints.restore(chosen, blank_state(task, blueprint)).weights
    extras = {STABLEHLO: serialized_inference(task, blueprint, weights)} if stablehlo else {}
    write_export(out, task, weights, chosen, checkpoints.info(chosen).scores, extras)
    return chosen
