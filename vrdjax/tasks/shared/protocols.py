"""Data sets whose file names hold the action, the person and the view; and their splits."""

import pathlib
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from vrdjax.errors import InputError
from vrdjax.records.splits import split_in
from vrdjax.tasks.shared.action_names import NUCLA_ACTIONS, UAV_HUMAN_ACTIONS
from vrdjax.tasks.shared.samples import Sample, Source, Splits, gathered


class Protocol(NamedTuple):
    field: str
    train: Collection[int]
    test: Collection[int] | None = None  # or else all the rest


class Naming(NamedTuple):
    example: str
    pattern: str
    actions: Mapping[int, str]
    protocols: Mapping[str, Protocol]  # the first is the default

    def fields(self, stem: str) -> dict[str, int]:
        found = re.match(self.pattern, stem, re.IGNORECASE)
        return {name: int(text) for name, text in found.groupdict().items()} if found else {}


def _numbers(text: str) -> set[int]:
    return set(map(int, text.split()))


UAV_HUMAN_V1 = _numbers(
    """
    0 2 5 6 7 8 10 11 12 13 14 15 16 17 18 19 20 21 25 26 27 28 29 30 32 33 34 35 36 37 38 39 40
    42 43 44 45 46 47 48 49 50 51 52 53 55 56 57 59 61 62 63 64 65 67 68 69 70 71 73 76 77 78 79
    80 81 82 83 84 85 86 87 88 89 90 98 100 102 103 105 106 110 111 112 114 115 116 117 118
    """
)
UAV_HUMAN_V2 = _numbers(
    """
    0 3 4 5 6 8 10 11 12 14 16 18 19 20 21 22 24 26 29 30 31 32 35 36 37 38 39 40 43 44 45 46 47
    49 52 54 56 57 59 60 61 62 63 64 66 67 69 70 71 72 73 74 75 77 78 79 80 81 83 84 86 87 88 89
    91 92 93 94 95 96 97 99 100 101 102 103 104 106 107 108 109 110 111 112 113 114 115 117 118
    """
)
NTU_SUBJECTS = _numbers(
    """
    1 2 4 5 8 9 13 14 15 16 17 18 19 25 27 28 31 34 35 38 45 46 47 49 50 52 53 54 55 56 57 58 59
    70 74 78 80 81 82 83 84 85 86 89 91 92 93 94 95 97 98 100 103
    """
)

UAV_HUMAN = Naming(
    "P070S01G10B00H10UC102000LC092000A031R0_09131758",
    r"P(?P<person>\d+)S\d+\w*?A(?P<action>\d+)R\d",
    dict(enumerate(UAV_HUMAN_ACTIONS)),
    {"v1": Protocol("person", UAV_HUMAN_V1), "v2": Protocol("person", UAV_HUMAN_V2)},
)
NTU = Naming(
    "S001C002P003R002A013",
    r"S(?P<setup>\d+)C(?P<view>\d+)P(?P<person>\d+)R\d+A(?P<action>\d+)",
    {number: f"A{number:03d}" for number in range(1, 121)},
    {
        "xsub": Protocol("person", NTU_SUBJECTS),
        "xview": Protocol("view", (2, 3)),
        "xset": Protocol("setup", range(2, 33, 2)),
    },
)
NUCLA = Naming(
    "a01_s01_e00_v01",
    r"a(?P<action>\d+)_s(?P<person>\d+)_e\d+_v(?P<view>\d+)",
    NUCLA_ACTIONS,
    {"view3": Protocol("view", (1, 2)), "development": Protocol("view", (1,), (2,))},
)


def split_by_name(
    files: Mapping[pathlib.Path, Source], naming: Naming, protocol: str | None = None
) -> Splits[Source]:
    """`files` gives each path's source. With no protocol named, folders such as `train/` rule.

    In such a folder, a name that says nothing is an unlabelled sample, as in a competition.
    """
    folders = {path: _split_folder(path) for path in files}
    by_folder = protocol is None and all(folders.values())
    rule = naming.protocols.get((protocol or next(iter(naming.protocols))).lower())
    if rule is None:
        raise InputError(f"no protocol {protocol!r}; choose from {', '.join(naming.protocols)}")
    samples = []
    for path, source in files.items():
        fields = naming.fields(path.stem)
        if not (fields or by_folder):
            raise InputError(f"{path} is not named like {naming.example}; rename or remove it")
        if fields and fields["action"] not in naming.actions:
            raise InputError(f"{path}: the data set has no action {fields['action']}")
        sample = Sample(path.stem, naming.actions[fields["action"]] if fields else "", source)
        if by_folder:
            samples.append((folders[path], sample))
        elif fields[rule.field] in rule.train:
            samples.append(("train", sample))
        elif rule.test is None or fields[rule.field] in rule.test:
            samples.append(("test", sample))
    return gathered(samples)


def _split_folder(path: pathlib.PurePath) -> str:
    return next(filter(None, map(split_in, path.parent.parts[::-1])), "")
