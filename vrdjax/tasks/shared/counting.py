"""Which of a split's items an evaluation counts, and under which names."""

from collections.abc import Collection, Mapping

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.progress import note
from vrdjax.structures import plain_name
from vrdjax.tasks.shared.samples import Sample, Source, Splits, samples_of


def counted_ids(
    known: Collection[str],
    split: str,
    predicted: Collection[str],
    file: PathLike,
    only_predicted: bool,
    wanted: Collection[str] | None,
    noun: str = "video",
) -> list[str]:
    """`known` are the ids in `split`, and `predicted` those in `file`."""
    if missing := sorted(set(wanted or ()) - set(known)):
        raise InputError(f"{split} has no {noun} {missing[0]!r}; check the list of ids")
    if len(predicted) and not any(each in predicted for each in known):
        raise InputError(
            f"{file} names no {noun} of {split} (it has {next(iter(predicted))!r}); "
            f"check --split and the {noun} ids"
        )
    ids = list(known if wanted is None else dict.fromkeys(wanted))
    answered = [each for each in ids if each in predicted]
    if only_predicted and not answered:
        raise InputError(f"{file} names none of the {noun}s to count")
    if not only_predicted and len(answered) < len(ids):
        note(f"{len(ids) - len(answered)} {noun}s have no predictions and score zero")
    return answered if only_predicted else ids


class Respelling:
    """Gives a predicted label the spelling of the true one that it differs from only in case."""

    def __init__(self, labels: Collection[str], file: PathLike) -> None:
        self.file, self._by_plain = file, {plain_name(label): label for label in labels}
        self._known, self._has_noted = {label: label for label in labels}, False

    def __call__(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = label = self._by_plain.get(plain_name(name), name)
            if label != name and not self._has_noted:
                self._has_noted = True
                note(
                    f"{self.file}: taking {name!r} as {label!r}, and likewise other differences "
                    "of case or spacing; an official script would count them as wrong"
                )
        return self._known[name]


def scored_choices(
    splits: Splits[Source],
    annotations: PathLike,
    split: str,
    choices: Mapping[str, str],
    file: PathLike,
    only_predicted: bool,
    videos: Collection[str] | None,
    noun: str = "clip",
) -> list[tuple[Sample[Source], bool]]:
    """Each labelled sample that counts, and whether its prediction is right."""
    with located(annotations):
        known = {sample.id: sample for sample in samples_of(splits, split)}
    ids = counted_ids(known, f"{annotations}: {split}", choices, file, only_predicted, videos, noun)
    samples = [known[each] for each in ids if known[each].label]
    if not samples:
        raise InputError(f"{annotations}: {split} has no labels to score against")
    labels = {sample.label for sample in samples}
    respelt = Respelling(labels, file)
    if choices and not labels & set(map(respelt, choices.values())):
        note(f"no prediction is among the labels, which are like {min(labels)!r}")
    return [(each, respelt(choices.get(each.id, "")) == each.label) for each in samples]
