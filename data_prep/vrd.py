"""Stanford VRD (Lu et al., 2016): its folder or zip of annotations."""

import msgspec
from vrdjax.data_prep.stills import Label, named, read_member, write_stills

from vrdjax.errors import located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.tracks.checks import Box


class _Object(msgspec.Struct):
    category: int
    bbox: Box  # top, bottom, left, right

    def corners(self) -> Box:
        top, bottom, left, right = self.bbox
        return left, top, right, bottom


class _Entry(msgspec.Struct):
    subject: _Object
    predicate: int
    object: _Object


def prepare(out: PathLike, annotations: PathLike) -> dict[str, int]:
    archive = Archive(annotations, (".json",))
    classes, predicates = (
        read_member(archive, f"{k}.json", list[str]) for k in ("objects", "predicates")
    )

    def label(entry: _Entry) -> Label:
        subject, target = (
            (named(classes, k.category), k.corners()) for k in (entry.subject, entry.object)
        )
        return Label(*subject, named(predicates, entry.predicate), *target)

    splits = {}
    for split in ("train", "test"):
        pictures = read_member(archive, f"annotations_{split}.json", dict[str, list[_Entry]])
        with located(annotations):
            splits[split] = {name: list(map(label, entries)) for name, entries in pictures.items()}
    return write_stills(out, "vrd", splits)
