"""Detections in COCO's results form, where each image is a frame."""

import dataclasses
import pathlib
import re

import msgspec
import numpy as np
from etils import epath

from vrdjax.io.json_files import decode
from vrdjax.io.media import counting_order, is_image
from vrdjax.tracks.checks import Box, Identifier, Name, track_id
from vrdjax.tracks.class_lists import COCO91
from vrdjax.tracks.class_names import Numbering
from vrdjax.tracks.options import TrackOptions
from vrdjax.tracks.rows import Rows, corners


class _Result(msgspec.Struct, gc=False):
    image_id: Identifier
    category_id: int | Name
    bbox: Box
    score: float = 1.0
    track_id: Identifier | None = None
    ignore: bool = False


def read_coco(text: bytes, file: epath.Path, options: TrackOptions) -> dict[str, Rows]:
    entries = decode(text, list[_Result])
    places = [position for position, each in enumerate(entries) if not each.ignore]
    results = [entries[position] for position in places]
    images = frames_named({str(track_id(each.image_id)) for each in results}, file, options)
    videos = [images[str(track_id(each.image_id))] for each in results]
    rows = Rows.checked(
        np.array([frame for _, frame in videos], float),
        (track_id(each.track_id) for each in results),
        (str(each.category_id) for each in results),
        corners(np.reshape([each.bbox for each in results], (-1, 4))),
        np.array([each.score for each in results]),
        places,
        "entry",
    )
    classes = options.classes(rows.category, file, Numbering("COCO's list of ids", COCO91))
    rows = dataclasses.replace(rows, score=options.probabilities(rows.score)).named(classes)
    return rows.by_video((video for video, _ in videos), file.stem)


def frames_named(
    images: set[str], file: epath.Path, options: TrackOptions
) -> dict[str, tuple[str, int]]:
    """Each image's video and frame. `park_0012` is of `park`, if others are of other videos."""
    stems = {
        name: name.rpartition(".")[0] if is_image(pathlib.PurePath(name)) else name
        for name in images
    }
    parts = {k: found for k, s in stems.items() if (found := re.fullmatch(r"(.*?)(\d{1,9})", s))}
    if len(parts) < len(images):
        options.say(
            file, "its images have no numbers; taking them as frames, in the order of names"
        )
        return {name: (file.stem, k) for k, name in enumerate(sorted(images, key=counting_order))}
    first = int(all(int(each[2]) for each in parts.values()))
    options.say(file, f"taking the image numbered {first} as the first frame")
    is_one_video = len({each[1] for each in parts.values()}) == 1
    return {
        name: (file.stem if is_one_video else each[1].rstrip("_-/. "), int(each[2]) - first)
        for name, each in parts.items()
    }
