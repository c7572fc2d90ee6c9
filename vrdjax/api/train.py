"""Training runs, and exports from their checkpoints."""

from typing import Literal

import jax
from ml_collections import ConfigDict

from vrdjax.api.model import export_folder, load_member, require_allowed
from vrdjax.errors import InputError, located
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import MANIFEST, PathLike, as_path, require_not_input, require_unused
from vrdjax.io.json_files import Json
from vrdjax.records.mixture import open_records
from vrdjax.tasks import code_named, make_task
from vrdjax.training.checkpoint import Checkpoints
from vrdjax.training.config import Settings, load_config, overridden, own_settings, require_used
from vrdjax.training.distributed import start_runtime
from vrdjax.training.export import write_export
from vrdjax.training.loop import Run
from vrdjax.training.stablehlo import STABLEHLO, serialized_inference
from vrdjax.training.state import AbstractModel, blank_state
from vrdjax.training.task import Weights
from vrdjax.training.workdir import CONFIG, read_run


@checked_arguments
def train(
    config: ConfigDict | PathLike, workdir: PathLike, overrides: Settings | None = None
) -> Json:
    """Train, or resume, in `workdir`; then export, and return the scores.

    `config` is a `ConfigDict`, a file or a packaged config's name. `overrides` are settings such
    as `{"data.dir": "records"}`.
    """
    overrides = overrides or {}
    config = overridden(
        config if isinstance(config, ConfigDict) else load_config(config), overrides
    )
    if not config.data.dir:
        raise InputError("no records to train on; give --config.data.dir=RECORDS")
    if origin := config.train.init_from:
        require_not_input(as_path(workdir) / "export" / MANIFEST, export_folder(origin))
    start_runtime()
    records = open_records(config.data.dir)
    task = make_task(config.to_dict(), records.metadata, records)
    records.require_task(task.kind)
    if not Checkpoints(workdir).steps():  # a run that has begun may go on as it was told to
        unused = task.unused_settings()
        require_used(unused, [*overrides, *own_settings(task.config, unused)])
        for key in overrides.keys() & {"data.validation_split", "data.test_split"}:
            if overrides[key]:
                records.addresses(overrides[key])

    def first_weights(random: Weights) -> Weights:
        weights = task.initial_weights(random, records)
        if not origin:
            return weights
        source = load_member(origin, allow_code=code_named(config.to_dict()))
        with located(f"train.init_from {origin}"):
            if source.task.kind != task.kind:
                raise InputError(f"it is a model for the task {source.task.kind}")
            return task.adopt(weights, source.task, jax.device_get(source.weights))

    return Run(task, records, workdir, first_weights)()


@checked_arguments
def export(
    workdir: PathLike,
    out: PathLike,
    step: int | Literal["best"] | None = None,
    stablehlo: bool = False,
    allow_code: bool = False,
) -> int:
    """Export a checkpoint, by default the latest, to the new folder `out`; return its step.

    A run of a user's own head or task names code to import, which needs `allow_code`.
    """
    require_unused(out)
    settings, data = read_run(as_path(workdir))
    with located(as_path(workdir) / CONFIG):
        require_allowed(settings, allow_code)
    start_runtime()
    task = make_task(settings, data.metadata)
    checkpoints, abstract = Checkpoints(workdir), AbstractModel(task)
    steps = checkpoints.steps()
    latest = max(steps, default=None)
    chosen = checkpoints.best_step() if step == "best" else latest if step is None else step
    if chosen is None or chosen not in steps:
        wanted = "checkpoint" if step is None else f"checkpoint {step}"
        raise InputError(f"{workdir} has no {wanted}; its steps are {steps or 'none yet'}")
    weights = checkpoints.restore(chosen, blank_state(task, abstract)).weights
    extras = {STABLEHLO: serialized_inference(task, abstract, weights)} if stablehlo else {}
    write_export(out, task, weights, chosen, checkpoints.info(chosen).scores, extras)
    return chosen
