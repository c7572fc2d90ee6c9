"""Pictures of people, in the folders of UAV-Human or Market-1501."""

import io

from vrdjax.errors import located
from vrdjax.io.archive import Archive
from vrdjax.io.files import PathLike, new_folder
from vrdjax.io.media import read_image
from vrdjax.progress import note
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.frames import Frames
from vrdjax.records.shards import Encoded, write_shards
from vrdjax.tasks.reid.data import PeopleMetadata, people_samples, person_features
from vrdjax.tasks.shared.samples import Sample, classes_of

PICTURES_PER_SHARD = 4096


def prepare(out: PathLike, annotations: PathLike) -> dict[str, int]:
    splits = people_samples(annotations)
    with located(annotations):
        metadata = PeopleMetadata(classes_of({"train": splits.get("train", [])}))
    for split, samples in splits.items():
        note(f"{split}: {len(samples)} pictures of {len({s.label for s in samples} - {''})} people")
    with new_folder(out) as folder:
        shards, _ = write_shards(folder, splits, person_features, _record, PICTURES_PER_SHARD)
        write_index(folder, "reid", person_features(), shards, metadata, {})
    return {split: len(samples) for split, samples in splits.items()}


def _record(sample: Sample[tuple[Archive, str]]) -> Encoded[None]:
    """The file's own bytes, once they are known to decode."""
    archive, name = sample.source
    with located(archive.path / name):
        data = archive.read(name)
        picture = Frames.of([data], read_image(io.BytesIO(data)).size)
    example = {"id": sample.id, "picture": picture._asdict()}
    return Entry(sample.id, (1,), group=sample.label), example, ()
