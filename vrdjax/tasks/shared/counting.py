"""Which of a split's items an evaluation counts."""

from collections.abc import Collection

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike
from vrdjax.progress import note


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
