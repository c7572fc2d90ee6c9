"""CVAT's XML for video: `<track id label>`, with a `<box>` for each frame."""

import dataclasses
import pathlib
from xml.etree import ElementTree

import numpy as np
from etils import epath

from vrdjax.errors import InputError
from vrdjax.io.tables import Cells
from vrdjax.io.text import read_text
from vrdjax.tracks.checks import track_id
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows

ATTRIBUTES = "frame", "xtl", "ytl", "xbr", "ybr"


def read_cvat(file: epath.Path, options: TrackOptions) -> dict[str, Rows]:
    root = _parsed(file)
    tracks = root.findall("track")
    if root.tag != "annotations" or (not tracks and root.find("image") is not None):
        raise InputError("it has no tracks; export it from CVAT as `CVAT for video`")
    if len({track.get("task_id") for track in tracks}) > 1:
        raise InputError("it is a project of several videos; export each task by itself")
    if others := sum(track.find("box") is None for track in tracks):
        options.say(file, f"skipped {others} tracks that are not of boxes")
    boxes = [(t, box) for t in tracks for box in t.findall("box") if box.get("outside") != "1"]
    if any(box.get("rotation", "0").strip("0.") for _, box in boxes):
        raise InputError("some of its boxes are rotated; draw upright ones")
    cells = Cells(range(len(boxes)), (), unit="box")
    frame, *sides = (cells.numbers([box.get(k, "") for _, box in boxes], k) for k in ATTRIBUTES)
    rows = Rows.checked(
        frame,
        (track_id(track.get("id")) for track, _ in boxes),
        (track.get("label", "").strip() for track, _ in boxes),
        np.column_stack(sides),
        np.ones(len(boxes)),
        cells.lines,
        cells.unit,
    )
    width, height = (root.findtext(f".//original_size/{k}", "") for k in ("width", "height"))
    if width.isdecimal() and height.isdecimal():
        rows = dataclasses.replace(rows, size=(int(width), int(height)))
    source = pathlib.PurePath(root.findtext("meta//source") or "").stem
    video = source if source and file.stem == "annotations" else file.stem  # CVAT's name for all
    return {video: rows.named(options.classes(rows.category, file))}


def _parsed(file: epath.Path) -> ElementTree.Element:
    text = read_text(file)
    if "<!ENTITY" in text:
        raise InputError("it declares entities, which CVAT's files never do")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML, perhaps cut short ({error})") from None
