"""Multiple-choice questions about videos: SUTD-TrafficQA's JSON Lines, and NExT-QA's CSV."""

import itertools
import pathlib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import decode
from vrdjax.io.media import VIDEO_SUFFIXES
from vrdjax.io.tables import Table
from vrdjax.io.text import read_text
from vrdjax.records.splits import is_split_name
from vrdjax.tasks.shared.samples import Sample, Splits, gathered

Row = Mapping[str, str]


class Question(NamedTuple):
    id: str
    video: str
    text: str
    kind: str
    options: tuple[str, ...]  # an empty one is never the answer
    answer: int  # -1 if it is not known


class _Columns(NamedTuple):
    id: tuple[str, ...]  # joined by underscores
    video: str
    text: str
    kind: str
    option: str  # then a number, from 0

    def needed(self) -> list[str]:
        return [*dict.fromkeys([*self.id, self.video]), self.text, f"{self.option}0"]


TRAFFICQA = _Columns(("record_id",), "vid_filename", "q_body", "q_type", "option")
NEXTQA = _Columns(("video", "qid"), "video", "question", "type", "a")


def question_files(path: PathLike) -> dict[str, pathlib.Path]:
    """By split, as in `val.csv` or `R2_train.jsonl`. A lone file that names none is `train`."""
    root = pathlib.Path(path).expanduser()
    files = [root]
    if root.is_dir():
        files = [f for f in sorted(root.glob("[!.]*")) if f.suffix.lower() in (".jsonl", ".csv")]
    splits: dict[str, pathlib.Path] = {}
    for file in files:
        split = next(filter(is_split_name, re.findall("[a-z]+", file.stem.lower())), None)
        if split and splits.setdefault(split, file) != file:
            raise InputError(f"{splits[split]} and {file.name} are both {split}; move one away")
    lone = [file for file in files if file.suffix.lower() == ".jsonl"] or files
    if not splits and len(lone) != 1:
        raise InputError(f"{path} has no file named for a split, such as val.csv or R2_test.jsonl")
    return splits or {"train": lone[0]}


def question_samples(files: Mapping[str, pathlib.Path]) -> Splits[Question]:
    """A sample's label is its answer's position, and its source is the `Question`."""
    return gathered(
        (split, Sample(each.id, "" if each.answer < 0 else str(each.answer), each))
        for split, file in files.items()
        for each in read_questions(file)
    )


def read_questions(file: pathlib.Path) -> list[Question]:
    is_lines = file.suffix.lower() == ".jsonl"
    questions = []
    with located(file):
        for line, row in _json_rows(file) if is_lines else Table(file).records(NEXTQA.needed()):
            with located(f"line {line}"):
                questions.append(_question(row, TRAFFICQA if is_lines else NEXTQA))
        if not questions:
            raise InputError("it has no questions")
    return questions


def _json_rows(file: pathlib.Path) -> Iterator[tuple[int, Row]]:
    header: list[str] = []
    for number, line in enumerate(read_text(file).encode().splitlines(), 1):
        with located(f"line {number}"):
            values = decode(line, list[str | int | float | None]) if line.strip() else []
        cells = ["" if value is None else str(value).strip() for value in values]
        if not header and cells:
            header = [cell.lower() for cell in cells]
            if not set(TRAFFICQA.needed()) <= set(header):
                raise InputError(f"expected a header with {', '.join(TRAFFICQA.needed())}")
        elif cells:
            yield number, _row(number, header, cells)


def _row(number: int, header: list[str], cells: list[str]) -> Row:
    if len(cells) < len(header) or any(cells[len(header) :]):
        raise InputError(f"line {number} has {len(cells)} cells, and the header has {len(header)}")
    return dict(zip(header, cells, strict=False))


def _question(row: Row, columns: _Columns) -> Question:
    titles = itertools.takewhile(
        row.__contains__, (f"{columns.option}{k}" for k in itertools.count())
    )
    options = tuple(row[title] for title in titles)
    answers = {str(k): k for k, option in enumerate(options) if option}
    answer = row.get("answer", "").removesuffix(".0")
    if not answers or answer not in (*answers, "", "-1"):
        raise InputError(f"the answer is {answer!r}; the options that it has are {list(answers)}")
    if empty := [title for title in (*columns.id, columns.video) if not row[title]]:
        raise InputError(f"the {empty[0]} is empty")
    video = pathlib.PurePath(row[columns.video])
    return Question(
        "_".join(row[title].removesuffix(".0") for title in columns.id),
        video.stem if video.suffix.lower() in VIDEO_SUFFIXES else video.name.removesuffix(".0"),
        row[columns.text],
        row.get(columns.kind, "").upper(),
        options,
        answers.get(answer, -1),
    )
