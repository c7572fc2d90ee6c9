"""What the class numbers in a file stand for."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import yaml
from etils import epath

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path, suffix_of
from vrdjax.io.json_files import convert
from vrdjax.io.text import read_text
from vrdjax.tracks.checks import Name
from vrdjax.tracks.class_lists import COCO80, COCO91, MOT17

ClassNames: TypeAlias = PathLike | Sequence[str] | Mapping[int, str]

LISTS = {"coco80": COCO80, "coco91": COCO91, "mot17": MOT17}
REMEDY = "give --class-names coco80, coco91, mot17 or a file of names"
CVAT_LABELS = "labels.txt"
OUR_NAMES = ".names.yaml"  # in place of the suffix of the MOTChallenge text that we write


class Numbering(NamedTuple):
    source: str
    names: Mapping[int, str] | Sequence[str]  # a plain list may count from 0 or from 1

    def of(self, numbers: Collection[int], is_mot: bool = False) -> dict[int, str]:
        """A list counts from 0, unless the numbers show otherwise, or it is CVAT's for MOT."""
        names = self.names
        if not isinstance(names, Mapping):
            is_cvats = is_mot and as_path(self.source).name.lower() == CVAT_LABELS
            first = int(0 not in numbers and (is_cvats or len(names) in numbers))
            names = dict(enumerate(names, first))
        if unknown := sorted(set(numbers) - names.keys()):
            raise InputError(f"{self.source} has no class {unknown[0]}; {REMEDY}")
        return {number: names[number] for number in sorted(numbers)}


def numbering(source: ClassNames) -> Numbering:
    """From a list's name; from a file with a name a line, or YOLO's data.yaml; or from Python."""
    if isinstance(source, Mapping):
        return Numbering("class_names", dict(source))
    if isinstance(source, Sequence) and not isinstance(source, str):
        return Numbering("class_names", list(source))
    if isinstance(source, str) and source.lower() in LISTS:
        return Numbering(source, LISTS[source.lower()])
    if not as_path(source).exists():
        raise InputError(f"{source} does not exist; {REMEDY}")
    with located(source):
        text = read_text(source)
        is_yaml = suffix_of(source) in (".yaml", ".yml", ".json")
        return Numbering(str(source), _from_yaml(text) if is_yaml else _from_lines(text))


def names_beside(file: epath.Path) -> list[epath.Path]:
    """The files that may name the classes of this one, best first."""
    folder = file if file.is_dir() else file.parent
    return [file.with_name(file.stem + OUR_NAMES), folder / CVAT_LABELS, folder / "classes.txt"]


def class_number(label: str) -> int | None:
    found = re.fullmatch(r"(-?\d{1,9})([.,]0*)?|\d\.\d+e\+0\d", label)
    return None if found is None else int(found[1] or float(label))


def _from_yaml(text: str) -> Mapping[int, str] | Sequence[str]:
    try:  # every value as text, so that a class called `no` stays one
        contents = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"not valid YAML ({' '.join(str(error).split())})") from None
    names = contents.get("names", contents) if isinstance(contents, dict) else contents
    if isinstance(names, list):
        listed = convert(names, list[Name])
        return listed if names is contents else dict(enumerate(listed))
    if not (isinstance(names, dict) and all(str(key).isdecimal() for key in names)):
        raise InputError("expected `names`, with a list of them or a name for each number")
    return convert({int(key): name for key, name in names.items()}, dict[int, Name])


def _from_lines(text: str) -> Mapping[int, str] | Sequence[str]:
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    numbered = [found for line in lines if (found := re.fullmatch(r"(\d+)[\s:,;]+(.+)", line))]
    if lines and len(numbered) == len(lines):
        return convert({int(each[1]): each[2] for each in numbered}, dict[int, Name])
    return convert(re.split(r"\s*,\s*", lines[0]) if len(lines) == 1 else lines, list[Name])
