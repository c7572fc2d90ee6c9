"""A task is a package here, or a user's own.

Its `task` module has `make_task(settings, metadata, records)`, and its `evaluate` module has
`evaluate(annotations, split, predictions, ...)`.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from vrdjax.errors import InputError

if TYPE_CHECKING:
    from vrdjax.records.folder import Records
    from vrdjax.training.config import Settings
    from vrdjax.training.task import AnyTask


class Scorer(NamedTuple):
    function: str
    only_if: str = ""  # a function that says whether the annotations are of its kind


_RELATIONS = f"{__name__}.relation.evaluate"
SCORERS = {
    "relation": [Scorer(f"{_RELATIONS}:evaluate")],
    "object": [Scorer(f"{_RELATIONS}:evaluate_objects")],
    "frame": [Scorer(f"{_RELATIONS}:evaluate_frames")],
    "action": [
        Scorer(f"{_RELATIONS}:evaluate_actions", only_if=f"{_RELATIONS}:is_annotation"),
        Scorer(f"{__name__}.action.evaluate:evaluate"),
    ],
    **{
        name: [Scorer(f"{__name__}.{name}.evaluate:evaluate")]
        for name in ("reid", "skeleton", "qa")
    },
}


def packaged_tasks() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != "shared"]


def make_task(
    settings: "Settings", metadata: "Settings", records: "Records | None" = None
) -> "AnyTask":
    """`metadata` are a trained model's; or those of the `records` that a new one will train on."""
    from vrdjax.training.own_code import imported, is_import_path

    name = str(settings.get("task"))
    if name in packaged_tasks():
        if records is not None:
            records.require_task(name)
        make = importlib.import_module(f"{__name__}.{name}.task").make_task
    elif is_import_path(name):
        make = imported(name)
    else:
        known = ", ".join(packaged_tasks())
        raise InputError(f"config.task is {name!r}; choose from {known}, or give module:function")
    task: AnyTask = make(settings, metadata, records)
    return task


def code_named(settings: "Settings") -> set[str]:
    """The user's own code that `make_task` would import. A loss is imported only to train."""
    from vrdjax.training.own_code import is_import_path

    model = settings.get("model")
    head = model.get("head") if isinstance(model, dict) else None
    return {str(name) for name in (settings.get("task"), head) if is_import_path(name)}
