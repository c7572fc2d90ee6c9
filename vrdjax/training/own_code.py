"""A user's own task, head or loss, which a config names as `package.module:name`."""

import contextlib
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from typing import Any

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike


def is_import_path(name: object) -> bool:
    return isinstance(name, str) and ":" in name


def imported(name: str) -> Callable[..., Any]:
    """From the installed packages, or else from the working folder."""
    try:
        with importing_from("."):
            found: Callable[..., Any] = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot import {name} ({error}); install its package, or put it on PYTHONPATH"
        ) from None
    if not callable(found):
        raise InputError(f"{name} is not a class or a function")
    return found


@contextlib.contextmanager
def importing_from(folder: PathLike) -> Iterator[None]:
    sys.path.append(entry := os.path.abspath(folder))
    try:
        yield
    finally:
        del sys.path[max(k for k, each in enumerate(sys.path) if each == entry)]
