"""Each task is a package here, whose `task` module has `make_task(settings, facts)`."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from vrdjax.errors import InputError

if TYPE_CHECKING:
    from vrdjax.training.task import Task


def make_task(settings: Mapping[str, Any], facts: Mapping[str, Any]) -> "Task":
    name = settings.get("task")
    known = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "shared"]
    if name not in known:
        raise InputError(f"config.task is {name!r}; choose from {', '.join(known)}")
    task: Task = importlib.import_module(f"{__name__}.{name}.task").make_task(settings, facts)
    return task
