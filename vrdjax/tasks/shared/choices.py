"""Predictions that choose a class or an answer: JSON as NExT-QA's, or CSV as TrafficQA's."""

import csv
import io
import itertools
import pathlib
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import msgspec

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, new_file
from vrdjax.io.json_files import VideoEntries, decode, write_json
from vrdjax.io.tables import read_table

Choice: TypeAlias = str | int  # a class's name, or an option's position

SHOWN = 5  # of the likeliest choices, in JSON
CSV_HEADER = "record_id", "predicted_answer"
FORMULA_STARTS = tuple("=+-@\t\r'")  # a cell that starts so gets a quote, and stays text


class _Entry(msgspec.Struct):
    prediction: int | str


def write_choices(path: PathLike, results: Iterable[tuple[str, Mapping[Choice, float]]]) -> int:
    """Each result is an id and its choices' probabilities, best first."""
    likeliest = {name: dict(itertools.islice(each.items(), SHOWN)) for name, each in results}
    entries: dict[str, dict[str, Any]] = {
        name: {"prediction": next(iter(each)), "probabilities": each}
        for name, each in sorted(likeliest.items())
    }
    if not _is_csv(path):
        write_json(path, entries)
        return len(entries)
    text = io.StringIO()
    rows = [[_as_text(name), _as_text(str(each["prediction"]))] for name, each in entries.items()]
    csv.writer(text, lineterminator="\n").writerows([CSV_HEADER, *rows])
    with new_file(path) as file:
        file.write(text.getvalue().encode())
    return len(entries)


def read_choices(path: PathLike) -> dict[str, str]:
    if _is_csv(path):
        with located(path):
            return _read_csv(path)
    entries, choices = VideoEntries(path), {}
    for name in entries:
        with located(f"{path}: {name}"):
            entry: Any = decode(entries[name], _Entry | int | str)  # type: ignore[arg-type]
        choices[name] = str(entry.prediction if isinstance(entry, _Entry) else entry)
    return choices


def holds_choices(path: PathLike) -> bool:
    """Whether a prediction file has choices, and not lists of detections."""
    if _is_csv(path):
        return True
    entries = VideoEntries(path)
    return bool(entries) and all(
        b'"prediction"' in each or not re.search(rb"[][{}]", each) for each in entries.values()
    )


def _read_csv(path: PathLike) -> dict[str, str]:
    table, choices = read_table(path, columns=2, delimiters="\t;,").below(CSV_HEADER), {}
    names, answers = (table.column(title) for title in CSV_HEADER)
    for line, name, answer in zip(table.lines, names, answers, strict=True):
        if not answer or name.removeprefix("'") in choices:
            raise InputError(f"line {line}: {name} has {'a second' if answer else 'no'} answer")
        choices[name.removeprefix("'")] = answer.removeprefix("'")
    return choices


def _as_text(cell: str) -> str:
    return f"'{cell}" if cell.startswith((*FORMULA_STARTS, "#")) else cell


def _is_csv(path: PathLike) -> bool:
    return pathlib.PurePath(path).suffix.lower() in (".csv", ".tsv")
