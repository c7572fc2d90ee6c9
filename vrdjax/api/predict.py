"""Predictions to a file in the challenge's submission format."""

import os
from collections.abc import Sequence

from vrdjax.api.model import Model, load
from vrdjax.data.predictions import write_predictions
from vrdjax.errors import InputError
from vrdjax.files import PathLike, require_not_input
from vrdjax.progress import progress


def predict(
    model: Model | PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    annotations: PathLike | None = None,
    size: tuple[int, int] | None = None,
) -> int:
    """Predict on a split of records, or on a tracklet file; return the number of videos."""
    require_not_input(out, tracklets, annotations)
    if not isinstance(model, Model):
        model = load(model) if isinstance(model, str | os.PathLike) else load(*model)
    if data is not None and split is not None and tracklets is None:
        results = model.predict_records(data, split)
    elif tracklets is not None and data is None:
        results = model.predict_videos(model.read_videos(tracklets, annotations, size))
    else:
        raise InputError("give either --data RECORDS with --split, or --tracklets")
    return write_predictions(out, ((v.id, found) for v, found in progress(results, "video")))
