"""Types of option, and the table of scores, that several commands share."""

from collections.abc import Mapping
from typing import Any


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def positive(text: str) -> int:
    return natural(str(int(text) - 1)) + 1


def size(text: str) -> tuple[int, int]:
    width, height = text.lower().split("x")
    return positive(width), positive(height)


def print_scores(rows: Mapping[str, Mapping[str, Any]]) -> None:
    """A row for each label, and below it one for each group of scores that it holds."""
    table = {}
    for label, scores in rows.items():
        table[label] = {name: value for name, value in scores.items() if isinstance(value, float)}
        table |= {name: value for name, value in scores.items() if isinstance(value, dict)}
    width = max(map(len, table))
    columns = {name: max(len(name), 6) + 2 for name in next(iter(table.values()))}
    print(" " * width + "".join(f"{name:>{size}}" for name, size in columns.items()))
    for label, row in table.items():
        print(f"{label:{width}}" + "".join(f"{row[name]:{n}.2f}" for name, n in columns.items()))
