"""Delimited text, as people and spreadsheets save it."""

import contextlib
import csv
import io
import itertools
import operator
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, as_path
from vrdjax.io.text import Lines

HEADER_WITHIN = 100  # rows; titles and comments may come first
CHUNK_ROWS = 5_000
FORMULA_STARTS = tuple("=+-@#\t\r'")  # a cell that starts so is written after a quote


class Cells(NamedTuple):
    """Some rows of a table, with the line of each."""

    lines: Sequence[int]
    rows: Sequence[Sequence[str]]
    delimiter: str = ","
    unit: str = "line"  # what `lines` count

    def column(self, position: int) -> list[str]:
        try:
            return list(map(operator.itemgetter(position), self.rows))
        except IndexError:
            return [row[position] if position < len(row) else "" for row in self.rows]

    def numbers(self, texts: Sequence[str], name: str, empty: float | None = None) -> Floats:
        """Where commas do not separate the cells, they may be decimal marks."""
        with contextlib.suppress(ValueError):
            return np.fromiter(map(float, texts), float, len(texts))
        has_decimal_commas = self.delimiter != "," and any("," in text for text in texts)
        values = np.empty(len(texts))
        for row, text in enumerate(texts):
            try:
                if has_decimal_commas and "." in text:
                    raise ValueError
                number = text.replace(",", ".") if has_decimal_commas else text
                values[row] = float(number) if text.strip() or empty is None else empty
            except ValueError:
                raise InputError(
                    f"{self.unit} {self.lines[row]}: {name} is {text[:40]!r}; "
                    "write a plain number, like 1234.5"
                ) from None
        return values

    def require_width(self, least: int, most: int) -> None:
        if all(least <= width <= most for width in set(map(len, self.rows))):
            return
        for line, row in zip(self.lines, self.rows, strict=True):
            if len(row) < least or (len(row) > most and any(map(str.strip, row[most:]))):
                raise InputError(f"line {line} has {len(row)} cells, and the header has {most}")


class Table:
    """A file's rows that are not blank. The delimiter is one that gives most lines `columns`."""

    def __init__(self, path: PathLike, columns: int = 5, delimiters: str = "\t;|, ") -> None:
        limits.require_at_most(as_path(path).stat().length, limits.TABLE_BYTES, "bytes")
        self._lines = Lines(path)
        sample = list(itertools.islice(self._lines, 5 * HEADER_WITHIN))
        self.delimiter = max(
            delimiters,
            key=lambda mark: sum(line.count(mark) >= columns - 1 for line in sample),
        )

    def head(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that may be the header. NumPy writes one after a `#`."""
        for line, (first, *rest) in itertools.islice(self._rows(), HEADER_WITHIN):
            is_mark_alone = first.strip() == "#" and self.delimiter == " "
            yield line, rest if is_mark_alone else [first.lstrip("#% "), *rest]

    def chunks(self, after: int = 0, text_first: int = 0) -> Iterator[Cells]:
        """The rows after a line, without comments. There is always one chunk, even if it is empty.

        A row that starts with `#` is a comment, unless the first of the table's `text_first`
        columns holds text, and the row fills most of them.
        """

        def is_comment(row: list[str]) -> bool:
            return not text_first or sum(map(bool, map(str.strip, row))) <= text_first // 2

        lines: list[int] = []
        rows: list[list[str]] = []
        for line, row in self._rows():
            if line > after and not (row[0].startswith("#") and is_comment(row)):
                if len(rows) == CHUNK_ROWS:
                    yield Cells(lines, rows, self.delimiter)
                    lines, rows = [], []
                lines.append(line)
                rows.append(row)
        yield Cells(lines, rows, self.delimiter)

    def records(self, titles: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row by its columns' titles, below the first row that has all of these."""
        for header, row in self.head():
            found = [title_of(cell) for cell in row]
            if set(titles) <= set(found):
                for cells in self.chunks(header, text_first=len(found)):
                    cells.require_width(
                        max(k for k, title in enumerate(found, 1) if title), len(found)
                    )
                    for line, values in zip(cells.lines, cells.rows, strict=True):
                        yield line, dict(zip(found, map(str.strip, values), strict=False))
                return
        raise InputError(f"expected a header with the columns {', '.join(titles)}")

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(self._lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            for row in reader:
                if row and (row[0].strip() or any(map(str.strip, row))):
                    yield reader.line_num, row
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}") from None


def title_of(cell: str) -> str:
    return "_".join(cell.lower().split())


def write_rows(file: IO[bytes], rows: Iterable[Iterable[object]], delimiter: str = ",") -> None:
    """As UTF-8. Text stays text in a spreadsheet, and `unquoted` gives it back."""
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    try:
        writer.writerows(map(_quoted, row) for row in rows)
    finally:
        text.detach()


def unquoted(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _quoted(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
