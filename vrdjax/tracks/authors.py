"""The `.npy` files, one a video, in which the paper's authors released their tracklets.

A row is frame, id and the Kalman box; then, if there was a detection, its confidence, class and
box; then perhaps its RoI feature. Boxes are left, top, width, height.
"""

from typing import IO

import numpy as np

from vrdjax.errors import InputError
from vrdjax.io.pickles import load_npy
from vrdjax.tracks import checks
from vrdjax.tracks.class_lists import NPY_CLASSES
from vrdjax.tracks.rows import Rows, checked_rows, corners

UNDETECTED, DETECTED, PKU_WIDTH = 6, 12, 12 + 2048


def authors_rows(file: IO[bytes], order: str | None, usual_order: str) -> Rows:
    """`order` names a list of classes. Without it, the PKU variant is known by its width."""
    rows = load_npy(file)
    try:
        places = [k for k, row in enumerate(rows) if len(row) != UNDETECTED and row[7] != 0]
        with np.errstate(over="ignore"):  # infinity is refused below
            values = np.array([rows[k] for k in places] or np.empty((0, DETECTED)), np.float32)
        if values.ndim != 2 or values.shape[1] < DETECTED:
            raise ValueError
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError("each row must have 6 numbers, or else the same 12 or more") from None

    order = order or ("pku" if values.shape[1] == PKU_WIDTH else usual_order)
    classes = NPY_CLASSES[order]
    is_known = np.isin(values[:, 7], range(1, len(classes) + 1))
    if not is_known.all():
        row = int(np.argmin(is_known))
        raise InputError(
            f"row {places[row]} has class {values[row, 7]:g}, and {order} has {len(classes)}; "
            f"give --npy-classes, one of {', '.join(NPY_CLASSES)}"
        )
    boxes = (corners(values[:, 2:6]) + corners(values[:, 8:12])) / 2  # as the authors do
    numbers = np.column_stack([values[:, :2], boxes, values[:, 6]]).astype(float)
    found = checked_rows(numbers, [classes[int(k) - 1] for k in values[:, 7]], places, "row")
    if values.shape[1] == DETECTED:
        return found
    return found._replace(appearance=checks.as_features(values[:, DETECTED:]))
