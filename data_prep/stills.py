"""What data sets of labelled pictures share. A picture is a video of one frame."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.geometry import iou, is_inverted
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Decoded, decode
from vrdjax.structures import Relation, Tracklet, Video, merged_relations, plain_name
from vrdjax.tasks.relation.data.assignment import assign
from vrdjax.tasks.relation.data.writing import write_records
from vrdjax.tracks.checks import Box
from vrdjax.tracks.selection import TrackFilter

SAME_OBJECT_IOU = 0.7  # these sets draw an object again for each of its labels


class Label(NamedTuple):
    subject: str
    subject_box: Box
    predicate: str
    object: str
    object_box: Box


def write_stills(
    out: PathLike, source: str, splits: Mapping[str, Mapping[str, Sequence[Label]]]
) -> dict[str, int]:
    """From each split's pictures, by name. Those with no label are left out."""
    keys = {split: [(k, v) for k, v in sorted(each.items()) if v] for split, each in splits.items()}
    return write_records(out, keys, lambda key: (still(*key), 0), 0, TrackFilter(), source=source)


def still(name: str, labels: Sequence[Label]) -> Video:
    """The picture's size is not given, so it is taken to end where its boxes do."""
    objects: list[Tracklet] = []

    def found(category: str, box: Box) -> Tracklet:
        category, boxes = plain_name(category), np.array([box], np.float32)
        if is_inverted(boxes).any():
            raise InputError(f"{name}: the box {list(box)} is inverted")
        for each in objects:
            if each.category == category and iou(each.boxes, boxes)[0] > SAME_OBJECT_IOU:
                return each
        objects.append(Tracklet(category, 0, boxes, id=len(objects)))
        return objects[-1]

    relations = [
        Relation(
            found(k.subject, k.subject_box),
            plain_name(k.predicate),
            found(k.object, k.object_box),
            0,
            1,
        )
        for k in labels
    ]
    true = tuple(merged_relations(each for each in relations if each.subject is not each.object))
    width, height = (
        np.max([each.boxes[0, 2:] for each in objects], axis=0).astype(int) + 1
    ).tolist()
    tracklets = tuple(objects)
    whole = assign(tracklets, tracklets, (0, 1))
    return Video(name, width, height, 1, tracklets, 1.0, tracklets, true, (whole,))


def read_member(archive: Archive, name: str, schema: type[Decoded]) -> Decoded:
    found = next((each for each in archive.names() if each.rpartition("/")[2] == name), None)
    if found is None:
        raise InputError(f"{archive.path} has no {name}")
    with located(archive.path / found):
        return decode(archive.read(found), schema)


def named(names: Sequence[str], number: int) -> str:
    if not 0 <= number < len(names):
        raise InputError(f"a label is number {number}, and its list has {len(names)} names")
    return names[number]
