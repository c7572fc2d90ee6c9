"""Scores and diagnoses as text."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Scores: TypeAlias = Mapping[str, Any]


def print_table(rows: Mapping[str, Scores], title: str = "") -> None:
    def text(value: object) -> str:
        if isinstance(value, list):
            return " to ".join(map(text, value))
        return f"{value:.2f}" if isinstance(value, float) else str(value)

    columns = list(next(iter(rows.values())))
    lines = [[title, *columns]]
    lines += [[label, *(text(row[name]) for name in columns)] for label, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *cells in lines:
        padded = (cell.rjust(width + 2) for cell, width in zip(cells, widths[1:], strict=True))
        print(label.ljust(widths[0]) + "".join(padded))


def print_scores(rows: Mapping[str, Scores]) -> None:
    """A row for each label, and below it one for its zero-shot scores."""
    table = {}
    for label, scores in rows.items():
        table[label] = {name: value for name, value in scores.items() if isinstance(value, float)}
        if "zero_shot" in scores:
            table["zero-shot"] = scores["zero_shot"]
    print_table(table)


def print_diagnosis(diagnosis: Scores) -> None:
    def in_rows(values: Scores, column: str) -> dict[str, Scores]:
        return {name: {column: value} for name, value in values.items()}

    source = diagnosis["ceiling_of"]
    for title, rows in [
        ("predicate", diagnosis["predicates"]),
        ("mean over predicates", in_rows(diagnosis["mean_recall"], "recall")),
        ("false positives", diagnosis["false_positives"]),
        (f"ceiling of the {source}", in_rows(diagnosis["recall_ceiling"], "recall")),
        ("resampling the videos", in_rows(diagnosis["intervals"], "95% interval")),
    ]:
        print()
        print_table(rows, title)


def print_comparison(comparison: Scores, other: str) -> None:
    print()
    rows = {name: row | {"p": f"{row['p']:.3f}"} for name, row in comparison.items()}
    print_table(rows, f"minus {other}")
