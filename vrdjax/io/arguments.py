"""Holding a Python caller's arguments to their annotations, so that a slip is an `InputError`."""

import collections.abc
import dataclasses
import functools
import inspect
import numbers
import re
import reprlib
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np

from vrdjax.errors import InputError, refuse_options

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_hints: Callable[[object], Mapping[str, object]] = functools.cache(typing.get_type_hints)


def checked_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        signature = inspect.signature(function)
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}") from None
        for name, value in bound.arguments.items():
            kind, hint = signature.parameters[name].kind, _hints(function).get(name, object)
            if kind != inspect.Parameter.VAR_KEYWORD:
                for each in value if kind == inspect.Parameter.VAR_POSITIONAL else [value]:
                    _require(name, each, hint)
        return function(*arguments, **keywords)

    return call


def call_with(
    function: Callable[..., Result], reason: str, options: Mapping[str, object], *first: object
) -> Result:
    """`function(*first, **options)`. An option that it lacks would do nothing, for this reason."""
    known = list(inspect.signature(function).parameters)[len(first) :]
    refuse_options({name: value for name, value in options.items() if name not in known}, reason)
    given = {name: value for name, value in options.items() if name in known and value is not None}
    for name, parameter in inspect.signature(function).parameters.items():
        if name in given:
            _require(name, given[name], parameter.annotation)
        elif name in known and parameter.default is parameter.empty:
            raise InputError(f"give --{name.replace('_', '-')}, which is needed {reason}")
    return function(*first, **given)


def require_fields(value: object, *names: str) -> None:
    for name in names:
        _require(f"{type(value).__name__}.{name}", getattr(value, name), _hints(type(value))[name])


def _require(name: str, value: object, hint: object) -> None:
    if not _fits(value, hint):
        wanted = re.sub(r"\b(\w+\.)+|<class '|'>", "", str(hint))
        raise InputError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def _fits(value: Any, hint: Any) -> bool:
    """A list passes for a tuple, and NumPy's numbers for Python's."""
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, each) for each in parts)
    if origin is Literal:
        return isinstance(value, str) and value in parts
    if origin in (int, float):
        kind = numbers.Integral if origin is int else numbers.Real
        return isinstance(value, kind) and not isinstance(value, bool)
    if origin is collections.abc.Mapping:
        return isinstance(value, Mapping) and all(_fits(key, parts[0]) for key in value)
    if origin in (tuple, collections.abc.Sequence, collections.abc.Collection):
        kinds = (tuple, list, np.ndarray) if origin is tuple else (origin, np.ndarray)
        if not isinstance(value, kinds) or isinstance(value, str | bytes):
            return False
        if origin is tuple and parts[-1] is not ...:
            return len(value) == len(parts) and all(map(_fits, value, parts))
        return all(_fits(each, parts[0]) for each in value)
    return origin is Any or not isinstance(origin, type) or isinstance(value, origin)


@dataclasses.dataclass(frozen=True)
class Options:
    """A group of options that a caller makes, checked for type as it is made."""

    def __post_init__(self) -> None:
        require_fields(self, *vars(self))

    def changes(self) -> dict[str, object]:
        """Those that differ from their defaults, with those of any group inside."""
        changes: dict[str, object] = {}
        for name, default in vars(type(self)()).items():
            if (value := getattr(self, name)) != default:
                changes |= value.changes() if isinstance(value, Options) else {name: value}
        return changes
