"""Predictions that choose a class or an answer: JSON as NExT-QA's, or CSV as TrafficQA's."""

import itertools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import msgspec

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, new_file, suffix_of
from vrdjax.io.json_files import Json, decode, write_json
from vrdjax.io.large_json import VideoEntries
from vrdjax.io.tables import Table, unquoted, write_rows

Choice: TypeAlias = str | int  # a class's name, or an option's position

SHOWN = 5  # of the likeliest choices, in JSON
CSV_HEADER = "record_id", "predicted_answer"
DELIMITERS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = ".json", *DELIMITERS


class _Entry(msgspec.Struct):
    prediction: int | str


def write_choices(path: PathLike, results: Iterable[tuple[str, Mapping[Choice, float]]]) -> int:
    """Each result is an id and its choices' probabilities, best first."""
    likeliest = {name: dict(itertools.islice(each.items(), SHOWN)) for name, each in results}
    entries: dict[str, Json] = {
        name: {"prediction": next(iter(each)), "probabilities": each}
        for name, each in sorted(likeliest.items())
    }
    if delimiter := DELIMITERS.get(suffix_of(path)):
        rows = [(name, each["prediction"]) for name, each in entries.items()]
        with new_file(path) as file:
            write_rows(file, [CSV_HEADER, *rows], delimiter)
    else:
        write_json(path, entries)
    return len(entries)


def read_choices(path: PathLike) -> dict[str, str]:
    if suffix_of(path) in DELIMITERS:
        with located(path):
            return _read_csv(path)
    entries, choices = VideoEntries(path), {}
    for name in entries:
        with located(f"{path}: {name}"):
            entry: object = decode(entries[name], _Entry | int | str)  # type: ignore[arg-type]
        choices[name] = str(entry.prediction if isinstance(entry, _Entry) else entry)
    return choices


def _read_csv(path: PathLike) -> dict[str, str]:
    choices: dict[str, str] = {}
    for line, row in Table(path, columns=2, delimiters="\t;,").records(CSV_HEADER):
        name, answer = (unquoted(row[title]) for title in CSV_HEADER)
        if not answer or name in choices:
            raise InputError(f"line {line}: {name} has {'a second' if answer else 'no'} answer")
        choices[name] = answer
    return choices
