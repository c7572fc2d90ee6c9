"""The `.npy` files, one a video, in which the paper's authors released their tracklets.

A row is frame, id and the Kalman box; then, if there was a detection, its confidence, class and
box; then perhaps its RoI feature. Boxes are left, top, width, height.
"""

import dataclasses
import re

import numpy as np
from etils import epath

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.io.pickles import load_npy
from vrdjax.tracks import checks
from vrdjax.tracks.checks import track_id
from vrdjax.tracks.class_lists import NPY_CLASSES
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows, corners

UNDETECTED, DETECTED, PKU_WIDTH = 6, 12, 12 + 2048
CLASS = 7  # 0 or -1 where there was no detection


def video_named(file: epath.Path) -> str:
    """VidOR's files begin with the video's group, and one of PKU's ends with its detector."""
    return re.sub(r"^\d{4}_(?=\d{7,}$)|_myFaster18$", "", file.stem)


def read_npy(file: epath.Path, options: TrackOptions) -> Rows:
    """Unless the options name a list of classes, the PKU variant is known by its width."""
    limits.require_at_most(file.stat().length, limits.NPY_BYTES, "bytes")
    with file.open("rb") as stream:
        rows = load_npy(stream)
    try:
        places = [k for k, row in enumerate(rows) if len(row) != UNDETECTED and row[CLASS] > 0]
        with np.errstate(over="ignore"):  # infinity is refused below
            table = np.array([rows[k] for k in places] or np.empty((0, DETECTED)), np.float32)
        if table.ndim != 2 or table.shape[1] < DETECTED:
            raise ValueError
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError("each row must have 6 numbers, or else the same 12 or more") from None
    found = Rows.checked(
        table[:, 0].astype(float),
        map(track_id, table[:, 1].tolist()),
        (f"{number:g}" for number in table[:, CLASS].tolist()),
        (corners(table[:, 2:6]) + corners(table[:, 8:12])).astype(float) / 2,  # as the authors do
        table[:, 6].astype(float),
        places,
        "row",
    )
    usual = "pku" if table.shape[1] == PKU_WIDTH else options.usual_npy_classes
    order = options.npy_classes or usual
    classes = {str(number): name for number, name in enumerate(NPY_CLASSES[order], 1)}
    if options.category or options.class_names is not None:
        classes = options.classes(found.category, file)
    if unknown := set(found.category) - classes.keys():
        raise InputError(
            f"it has class {min(unknown)}, and {order} has {len(classes)}; "
            f"give --npy-classes, one of {', '.join(NPY_CLASSES)}"
        )
    features = checks.as_features(table[:, DETECTED:]) if table.shape[1] > DETECTED else None
    scores = options.probabilities(found.score)
    return dataclasses.replace(found, score=scores, appearance=features).named(classes)
