"""Names of splits, and parts of them such as `test[::2]`."""

import re
from collections.abc import Collection

from vrdjax.errors import InputError

SYNONYMS = (("train", "training"), ("validation", "val", "valid", "dev"), ("test", "testing"))


def split_name(folder: str) -> str:
    """In the letters that TFDS allows."""
    return re.sub(r"[^a-z0-9]", "_", folder.lower())


def is_split_name(name: str) -> bool:
    return any(name in names for names in SYNONYMS)


def find_split(split: str, available: Collection[str]) -> str | None:
    """The name under which `available` has this split, if it does."""
    name = split.partition("[")[0].lower()
    synonyms = next((names for names in SYNONYMS if name in names), ())
    return next((each for each in (name, *synonyms) if each in available), None)


def resolve_split(split: str, available: Collection[str]) -> tuple[str, slice]:
    """A split's stored name, and the Python slice that follows it, over its items sorted by id."""
    name = find_split(split, available)
    if name is None:
        raise InputError(f"there is no split {split!r}; choose from {', '.join(sorted(available))}")
    if "[" not in split:
        return name, slice(None)
    bounds = re.fullmatch(r"[^[]+\[(-?\d+)?:(-?\d+)?(?::([1-9]\d*)?)?\]", split)
    if not bounds:
        raise InputError(f"{split!r} is not a split; write a part of one as in test[::2]")
    return name, slice(*(int(bound) if bound else None for bound in bounds.groups()))


def split_in(name: str) -> str | None:
    """The split that a folder is named for, or that a zip such as `val_annotation.zip` names."""
    words = re.findall("[a-z]+", name.lower()) if name.lower().endswith(".zip") else [name.lower()]
    return next(filter(is_split_name, words), None)
