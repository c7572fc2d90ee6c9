"""Data sets to records."""

import importlib
import inspect
from typing import Any

from vrdjax.errors import InputError

SOURCES = ("vidvrd", "vidor", "scenes", "vidor-shaped")


def prepare(source: str, out: Any, **options: Any) -> dict[str, int]:
    """Write records to the new folder `out`, and return the size of each split.

    `options` are those of `prepare` in the source's module of `data_prep`.
    """
    if source not in SOURCES:
        raise InputError(f"no data set {source!r}; choose from {', '.join(SOURCES)}")
    module = importlib.import_module(f"vrdjax.data_prep.{source.replace('-', '_')}")
    try:
        inspect.signature(module.prepare).bind(out, **options)
    except TypeError as error:
        raise InputError(f"prepare {source}: {error}") from None
    sizes: dict[str, int] = module.prepare(out, **options)
    return sizes
