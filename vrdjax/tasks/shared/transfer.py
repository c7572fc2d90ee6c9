"""Starting a classifier from another model's weights."""

from collections.abc import Sequence

import numpy as np

from vrdjax.errors import InputError
from vrdjax.progress import note
from vrdjax.training.task import Weights


def adopted(
    weights: Weights, classes: Sequence[str], source: Weights, source_classes: Sequence[str]
) -> Weights:
    """Weights meet by name and shape; in a layer named `classifier`, classes meet by name."""
    position = {name: number for number, name in enumerate(source_classes)}
    ours = [number for number, name in enumerate(classes) if name in position]
    theirs = [position[classes[number]] for number in ours]
    result, fresh = dict(weights), []
    for name, array in weights.items():
        shape = getattr(source.get(name), "shape", None)
        if "classifier" in name.split("/") and shape and shape[:-1] == array.shape[:-1]:
            result[name] = np.array(array)
            result[name][..., ours] = source[name][..., theirs]
        elif shape == array.shape:
            result[name] = source[name]
        else:
            fresh.append(name)
    report_fresh(fresh, len(weights))
    return result


def report_fresh(fresh: Sequence[str], total: int) -> None:
    if len(fresh) > total / 2:
        raise InputError("its model is of another size; use the config it was trained with")
    if fresh:
        note(f"these weights do not fit, and start afresh: {', '.join(fresh)}")
