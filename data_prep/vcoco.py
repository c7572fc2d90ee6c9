"""V-COCO (Gupta and Malik, 2015), as the JSON files of github.com/fredzzhang/vcoco."""

import msgspec
from vrdjax.data_prep.stills import Label, named, read_member, write_stills

from vrdjax.errors import InputError, located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.tracks.checks import Box


class _Picture(msgspec.Struct):
    file_name: str
    boxes_h: list[Box]
    boxes_o: list[Box]
    actions: list[int]
    objects: list[int]


class _File(msgspec.Struct):
    annotations: list[_Picture]
    classes: list[str]  # of the actions
    objects: list[str]

    def labels(self, picture: _Picture) -> list[Label]:
        columns = picture.boxes_h, picture.actions, picture.objects, picture.boxes_o
        if not len(columns[0]) == len(columns[1]) == len(columns[2]) == len(columns[3]):
            raise InputError(f"{picture.file_name}: its lists differ in length")
        return [
            Label("person", person, named(self.classes, action), named(self.objects, kind), box)
            for person, action, kind, box in zip(*columns, strict=True)
        ]


def prepare(out: PathLike, annotations: PathLike) -> dict[str, int]:
    archive, splits = Archive(annotations, (".json",)), {}
    for split, name in [("train", "trainval"), ("test", "test")]:
        file = read_member(archive, f"instances_vcoco_{name}.json", _File)
        with located(annotations):
            splits[split] = {each.file_name: file.labels(each) for each in file.annotations}
    return write_stills(out, "vcoco", splits)
