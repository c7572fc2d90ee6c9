"""Delimited text, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike, as_path


class Table(NamedTuple):
    lines: list[int]
    cells: list[list[str]]
    delimiter: str
    titles: tuple[str, ...] = ()  # in lower case, once the header is found

    def after(self, count: int) -> "Table":
        return Table(self.lines[count:], self.cells[count:], self.delimiter)

    def below(self, titles: Collection[str]) -> "Table":
        """The rows after the header, which is the first row with all these titles."""
        for count, row in enumerate(self.cells, 1):
            found = tuple(cell.strip().lower().replace(" ", "_") for cell in row)
            if set(titles) <= set(found):
                return self.after(count)._replace(titles=found)
        raise InputError(f"expected a header with the columns {', '.join(titles)}")

    def column(self, key: int | str) -> list[str]:
        position = self.titles.index(key) if isinstance(key, str) else key
        return [row[position].strip() if position < len(row) else "" for row in self.cells]

    def numbers(self, texts: Sequence[str], name: str, empty: float | None = None) -> Floats:
        """Where commas do not separate the cells, they may be decimal marks."""
        has_decimal_commas = self.delimiter != "," and any("," in text for text in texts)
        values = np.empty(len(texts))
        for row, text in enumerate(texts):
            try:
                if has_decimal_commas and "." in text:
                    raise ValueError
                number = text.replace(",", ".") if has_decimal_commas else text
                values[row] = float(number) if text or empty is None else empty
            except ValueError:
                raise InputError(
                    f"line {self.lines[row]}: {name} is {text!r}; write a plain number, like 1234.5"
                ) from None
        return values


def read_table(path: PathLike, columns: int = 5, delimiters: str = "\t;|, ") -> Table:
    """Without blank rows and comments. The delimiter is the one that gives most lines `columns`."""
    limits.require_at_most(as_path(path).stat().length, limits.VIDEO_BYTES, "bytes")
    try:
        text = as_path(path).read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start} is not UTF-8; save the file as UTF-8") from None
    sample = text[:20_000].splitlines()
    delimiter = max(
        delimiters, key=lambda mark: sum(line.count(mark) >= columns - 1 for line in sample)
    )
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    table = Table([], [], delimiter)
    try:
        for row in reader:
            if any(map(str.strip, row)) and not re.match(r"\s*#", row[0]):
                table.lines.append(reader.line_num)
                table.cells.append(row)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return table
