"""The one error that a user's mistake raises."""

import contextlib
from collections.abc import Iterator


class InputError(Exception):
    """A mistake in a file, option or config. Commands print it and exit with status 2."""


@contextlib.contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a video, an entry) in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
