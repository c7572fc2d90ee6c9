"""What a file of tracks or detections may not say itself, and the user can."""

import dataclasses
import functools
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from etils import epath

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Floats, sigmoid
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.tracks import class_names as names
from vrdjax.tracks.class_names import ClassNames, Numbering

ScoreScale = Literal["percent", "logit"]
NpyClasses = Literal["vidvrd", "vidor", "pku"]


@dataclass
class TrackOptions:
    category: str | None = None  # of every box
    class_names: ClassNames | None = None  # what class numbers stand for
    scores: ScoreScale | None = None  # if they are not probabilities
    npy_classes: NpyClasses | None = None  # the order of classes in a .npy file
    # From the model or the annotations. A number among these classes is a name.
    known_classes: Collection[str] = ()
    usual_npy_classes: NpyClasses = "vidvrd"
    _said: set[str] = dataclasses.field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        if (
            sum(each is not None for each in (self.category, self.class_names, self.npy_classes))
            > 1
        ):
            raise InputError("give one of --class, --class-names and --npy-classes")
        if self.category is not None and not self.category.strip():
            raise InputError("--class is empty; give a name")

    @functools.cached_property
    def numbering(self) -> Numbering | None:
        return None if self.class_names is None else names.numbering(self.class_names)

    def files(self, path: epath.Path) -> list[PathLike]:
        """All that is read for the tracks at `path`."""
        given = [self.class_names] if isinstance(self.class_names, str | os.PathLike) else []
        return [path, *given, *filter(os.path.exists, names.names_beside(path))]

    def say(self, file: epath.Path, message: str) -> None:
        """Once, however many files it is true of."""
        if message not in self._said:
            self._said.add(message)
            note(f"{file}: {message}")

    def classes(
        self,
        labels: Iterable[str],
        file: epath.Path,
        usual: Numbering | None = None,
        is_mot: bool = False,
    ) -> dict[str, str]:
        """The class that each label means. `usual` is the numbering that the form implies."""
        distinct = set(labels)
        if self.category is not None:
            return dict.fromkeys(distinct, self.category)
        if (longest := max(map(len, distinct), default=0)) > limits.NAME:
            raise InputError(f"a class has {longest:,} characters; the limit is {limits.NAME:,}")
        numbers = {each: k for each in distinct if (k := names.class_number(each)) is not None}
        if self.numbering and distinct and not numbers:
            raise InputError("it has no class numbers, so --class-names does nothing; drop it")
        if not numbers or (distinct <= set(self.known_classes) and not self.numbering):
            return {label: label for label in distinct}
        meanings = self._meanings(set(numbers.values()), file, usual, is_mot)
        return {each: meanings[numbers[each]] if each in numbers else each for each in distinct}

    def probabilities(self, scores: Floats) -> Floats:
        if self.scores is not None:
            scores = scores / 100 if self.scores == "percent" else sigmoid(scores)
        if len(scores) and not 0 <= scores.min() <= scores.max() <= 1 + 1e-6:
            raise InputError(
                f"its scores run from {scores.min():g} to {scores.max():g}, and must lie between "
                "0 and 1; give --scores percent or --scores logit"
            )
        return np.minimum(scores, 1)

    def _meanings(
        self, numbers: set[int], file: epath.Path, usual: Numbering | None, is_mot: bool
    ) -> dict[int, str]:
        beside = next((each for each in names.names_beside(file) if each.exists()), None)
        chosen = self.numbering or (names.numbering(beside) if beside else usual)
        if chosen is None:
            some = ", ".join(map(str, sorted(numbers)[:5]))
            raise InputError(f"its classes are numbers ({some}); {names.REMEDY}, or --class NAME")
        meanings = chosen.of(numbers, is_mot)
        is_ours = beside is not None and beside.name.endswith(names.OUR_NAMES)
        if beside and is_ours and names.numbering(beside).of(numbers) != meanings:
            raise InputError(f"{beside} gives its classes other names; drop --class-names")
        if not is_ours:
            listed = ", ".join(f"{number} is {name}" for number, name in meanings.items())
            self.say(file, f"by {chosen.source}, class {listed}")
        return meanings
