"""Pictures of people in the folders of UAV-Human and Market-1501, and their records."""

import pathlib
import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from PIL import Image

from vrdjax.errors import InputError, located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike
from vrdjax.io.media import IMAGE_SUFFIXES
from vrdjax.records.examples import Schema
from vrdjax.records.folder import tfds
from vrdjax.records.frames import Frames, frame_features
from vrdjax.tasks.shared.samples import Sample, Splits, gathered

# Each folder's split, and what begins the id of a picture in it.
FOLDERS = {
    "bounding_box_train": ("train", ""),
    "query": ("test", "query/"),
    "bounding_box_test": ("test", "gallery/"),
}
DISTRACTOR, JUNK = "distractor", "junk"


class Person(NamedTuple):
    """What a picture's id says."""

    name: str
    is_query: bool
    identity: str  # empty if it is not known
    camera: str

    @classmethod
    def of(cls, picture_id: str) -> "Person":
        role, _, name = picture_id.rpartition("/")
        identity = camera = ""
        if found := re.match(r"(?i)P(\d+)S(\d+)(?:\w*?A(\d+)R\d+_\d+_(\d+))?", name):
            # One drone took them all. Its makers' reader calls the action and frame a camera.
            identity, camera = found[1] + found[2], (found[3] or "") + (found[4] or "")
        elif found := re.match(r"(?i)(-?\d+)_c(\d+)", name):
            # Market-1501's distractors are person 0000, whom none of its queries shows.
            identity = JUNK if int(found[1]) == -1 else str(int(found[1]))
            camera = str(int(found[2]))
        elif name.startswith("D"):
            identity = DISTRACTOR
        return cls(name, role == "query", identity, camera)


class Picture(NamedTuple):
    id: str
    image: Frames | Image.Image  # from a record, or already decoded


class PeopleMetadata(msgspec.Struct, frozen=True):
    identities: tuple[str, ...]  # of the training split


def labels_of(people: Sequence[Person]) -> tuple[list[str], list[str]]:
    """Identities and cameras. No two distractors are the same person."""
    identities = ["" if each.identity == DISTRACTOR else each.identity for each in people]
    return identities, [each.camera for each in people]


def person_features() -> Schema:
    features = tfds().features
    return features.FeaturesDict({"id": features.Text(), "picture": frame_features()})


def people_samples(path: PathLike) -> Splits[tuple[Archive, str]]:
    """Without junk; and in training, without distractors. A source is an archive and a name."""
    archive, samples = Archive(path, IMAGE_SUFFIXES), []
    for name in archive.names():
        file = pathlib.PurePath(name)
        split, prefix = FOLDERS.get(file.parent.name.lower(), ("", ""))
        identity = Person.of(file.name).identity
        if split and identity != JUNK and (split, identity) != ("train", DISTRACTOR):
            samples.append((split, Sample(prefix + file.name, identity, (archive, name))))
    with located(path):
        if not samples:
            raise InputError(f"found no pictures in folders named {', '.join(FOLDERS)}")
        splits = gathered(samples)
        if len({Person.of(sample.id).is_query for sample in splits.get("test", ())}) == 1:
            raise InputError("query and bounding_box_test must both have pictures, or neither")
    return splits
