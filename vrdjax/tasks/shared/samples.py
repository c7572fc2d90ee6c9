"""A labelled data set as a list, before any of its files is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from vrdjax.errors import InputError
from vrdjax.progress import note_counts
from vrdjax.records.splits import find_split, resolve_split
from vrdjax.structures import usual_spellings

Source = TypeVar("Source")


class Sample(NamedTuple, Generic[Source]):
    id: str
    label: str  # empty if it is not known
    source: Source  # whatever its reader needs to load it


Splits: TypeAlias = dict[str, list[Sample[Source]]]


def gathered(samples: Iterable[tuple[str, Sample[Source]]]) -> Splits[Source]:
    """From (split, sample) pairs, each split's samples in the order of their ids."""
    samples = list(samples)
    usual = usual_spellings(Counter(sample.label for _, sample in samples))
    splits: dict[str, dict[str, Sample[Source]]] = defaultdict(dict)
    for split, sample in samples:
        if sample.id in splits[split]:
            raise InputError(f"{split} has {sample.id} twice; keep one, or rename it")
        splits[split][sample.id] = sample._replace(label=usual[sample.label])
    return {split: [each[key] for key in sorted(each)] for split, each in sorted(splits.items())}


def note_labels(splits: Splits[Source], noun: str = "classes") -> None:
    note_counts(noun, Counter(s.label for each in splits.values() for s in each if s.label))


def samples_of(splits: Splits[Source], split: str) -> list[Sample[Source]]:
    name, part = resolve_split(split, splits)
    return splits[name][part]


def classes_of(splits: Splits[Source]) -> tuple[str, ...]:
    """Of every split. Only a sample to train on must have one."""
    for sample in splits.get(find_split("train", splits) or "", ()):
        if not sample.label:
            raise InputError(f"{sample.id} is in the training split, and its name gives no label")
    return tuple(sorted({sample.label for each in splits.values() for sample in each} - {""}))
