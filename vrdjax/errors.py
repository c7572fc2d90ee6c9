"""The one error that a user's mistake raises."""

import contextlib
from collections.abc import Iterator, Mapping


class InputError(Exception):
    """A mistake in a file, option or config. Commands print it and exit with status 2."""


@contextlib.contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a video, an entry) in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        is_named = str(error).startswith((f"{place}:", f"{place} "))
        raise InputError(str(error) if is_named else f"{place}: {error}") from None


def refuse_options(options: Mapping[str, object], reason: str) -> None:
    """Refuse any of these that was given, since it would do nothing."""
    for name, value in options.items():
        if value is not None and value is not False:
            flag = {"category": "class"}.get(name, name).replace("_", "-")
            raise InputError(f"--{flag} does nothing {reason}; drop it")
