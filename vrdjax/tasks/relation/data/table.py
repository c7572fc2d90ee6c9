"""The relation table: a row for each relation, as CSV or as JSON Lines."""

import itertools
from collections.abc import Iterable
from typing import TypedDict

import msgspec

from vrdjax.io.files import PathLike, new_file, suffix_of
from vrdjax.io.tables import write_rows
from vrdjax.structures import Relation, TrackId

DELIMITERS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = *DELIMITERS, ".jsonl"


class Row(TypedDict):
    video: str
    subject_id: TrackId
    subject: str
    predicate: str
    object_id: TrackId
    object: str
    begin_frame: int
    end_frame: int  # exclusive
    begin_s: float | None
    end_s: float | None
    score: float  # the probability that it holds over about that span, if both tracks are right
    subject_score: float
    object_score: float


def rows(relations: Iterable[Relation]) -> list[Row]:
    """The table's rows, as dicts, which `pandas.DataFrame` takes as they are."""
    return list(map(_row, relations))


def write_table(path: PathLike, relations: Iterable[Relation]) -> None:
    with new_file(path) as file:
        if delimiter := DELIMITERS.get(suffix_of(path)):
            values = (_row(each).values() for each in relations)
            write_rows(file, itertools.chain([Row.__annotations__], values), delimiter)
        else:
            file.writelines(msgspec.json.encode(_row(each)) + b"\n" for each in relations)


def _row(each: Relation) -> Row:
    return Row(
        video=each.video,
        subject_id=each.subject.id,
        subject=each.subject.category,
        predicate=each.predicate,
        object_id=each.object.id,
        object=each.object.category,
        begin_frame=each.begin,
        end_frame=each.end,
        begin_s=each.begin_s and round(each.begin_s, 3),
        end_s=each.end_s and round(each.end_s, 3),
        score=round(each.score, 4),
        subject_score=round(float(each.subject.score), 4),
        object_score=round(float(each.object.score), 4),
    )
