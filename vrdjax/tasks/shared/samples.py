"""A labelled data set as a list, before any of its files is read."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from vrdjax.errors import InputError
from vrdjax.records.splits import find_split, resolve_split


class Sample(NamedTuple):
    id: str
    label: str  # empty if it is not known
    source: Any  # whatever its reader needs to load it


Splits: TypeAlias = dict[str, list[Sample]]


def gathered(samples: Iterable[tuple[str, Sample]]) -> Splits:
    """From (split, sample) pairs, each split's samples in the order of their ids."""
    splits: dict[str, dict[str, Sample]] = {}
    for split, sample in samples:
        if splits.setdefault(split, {}).setdefault(sample.id, sample) is not sample:
            raise InputError(f"{split} has {sample.id} twice; keep one, or rename it")
    return {split: [each[key] for key in sorted(each)] for split, each in sorted(splits.items())}


def samples_of(splits: Splits, split: str) -> list[Sample]:
    name, part = resolve_split(split, splits)
    return splits[name][part]


def classes_of(splits: Splits) -> tuple[str, ...]:
    """Of every split. Only a sample to train on must have one."""
    for sample in splits.get(find_split("train", splits) or "", ()):
        if not sample.label:
            raise InputError(f"{sample.id} is in the training split, and its name gives no label")
    return tuple(sorted({sample.label for each in splits.values() for sample in each} - {""}))
