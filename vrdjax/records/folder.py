"""A folder of sharded TFRecords with TFDS metadata, and an index for reading them at random."""

import functools
import hashlib
import os
import pathlib
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, NamedTuple, TypeVar

import msgspec
from etils import epath

from vrdjax import limits
from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, as_path, read_range
from vrdjax.io.json_files import Json, decode
from vrdjax.io.process import environment
from vrdjax.records import tfrecord
from vrdjax.records.examples import Example, Schema, example_parser
from vrdjax.records.manifest import read_manifest, write_manifest
from vrdjax.records.splits import resolve_split

Statistics = TypeVar("Statistics")
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
ORIGIN = "origin"  # under which a record that is read has the metadata of its folder


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """What the index knows of a record."""

    id: str
    sizes: tuple[Count, ...]  # of each training example in the record, for bucketing
    offset: Count = 0
    group: str = ""  # its identity or class, for batches that take several of each


class Shard(msgspec.Struct):
    file: str
    digest: str
    length: Count
    entries: list[Entry]


class _Index(msgspec.Struct):
    task: str
    metadata: Json = msgspec.field(name="facts")
    statistics: msgspec.Raw  # large, and decoded only by those who need it
    splits: dict[str, list[Shard]]


class Address(NamedTuple):
    shard: str
    position: int
    entry: Entry
    end: int  # of its bytes in the shard
    part: int = 0  # of a mixture


@functools.cache
def tfds() -> types.ModuleType:
    """TensorFlow Datasets, which is slow to import and would otherwise look for a cloud."""
    with environment(NO_GCE_CHECK="true"):
        import tensorflow_datasets

    module: types.ModuleType = tensorflow_datasets
    return module


def shard_name(split: str, number: int, count: int) -> str:
    return f"vrdjax-{split}.tfrecord-{number:05d}-of-{count:05d}"


def write_shard(
    path: pathlib.Path, features: Schema, records: Iterable[tuple[Entry, Example]]
) -> Shard:
    """Equal records give equal bytes, so a run can resume on records that were prepared again."""
    serializer = tfds().core.example_serializer.ExampleSerializer(features.get_serialized_info())
    entries, digest = [], hashlib.sha256()
    with path.open("wb") as file:
        for entry, example in records:
            message = serializer.get_tf_example(features.encode_example(example))
            payload = message.SerializeToString(deterministic=True)
            entries.append(msgspec.structs.replace(entry, offset=file.tell()))
            with located(entry.id):
                tfrecord.write_record(file, payload)
            digest.update(payload)
        return Shard(path.name, digest.hexdigest()[:16], file.tell(), entries)


def write_index(
    folder: pathlib.Path,
    task: str,
    features: Schema,
    splits: Mapping[str, list[Shard]],
    metadata: msgspec.Struct,
    statistics: object,
) -> None:
    """Finish a folder of shards. A model keeps the `metadata`; `statistics` start or score it."""
    split_infos = [
        tfds().core.SplitInfo(
            name=split,
            shard_lengths=[len(shard.entries) for shard in shards],
            num_bytes=sum(shard.length for shard in shards),
        )
        for split, shards in splits.items()
    ]
    tfds().folder_dataset.write_metadata(
        data_dir=folder, features=features, split_infos=split_infos, check_data=False
    )
    encoded = msgspec.Raw(msgspec.json.encode(statistics))
    index = _Index(task, msgspec.to_builtins(metadata), encoded, dict(splits))
    write_manifest(folder, "records", index, checksums=False)  # each record has its own


class Records:
    """A folder that `vrdjax prepare` wrote."""

    def __init__(self, path: PathLike) -> None:
        self.path = as_path(path)
        index = read_manifest(self.path, "records", _Index)
        self.task, self.splits = index.task, index.splits
        self.metadata, self._statistics = index.metadata, index.statistics
        # Not left to a reading thread: while TFDS loads, it breaks every other thread's imports.
        self._parse = _parser(self.path)
        self.parts: Sequence[Records] = (self,)

    def require_task(self, task: str) -> None:
        if self.task != task:
            raise InputError(f"{self.path} is for the task {self.task}, not {task}")

    def statistics(self, schema: type[Statistics]) -> Statistics:
        with located(self.path):
            return decode(self._statistics, schema)

    def addresses(self, split: str) -> Sequence[Address]:
        """The records of a split, or of a part such as `test[::2]`, sorted by id."""
        with located(self.path):
            name, part = resolve_split(split, self.splits)
        addresses = [
            Address(shard.file, position, shard.entries[position], end)
            for shard in self.splits[name]
            for position, end in enumerate([*(e.offset for e in shard.entries[1:]), shard.length])
        ]
        return sorted(addresses, key=lambda address: address.entry.id)[part]

    def read(self, address: Address) -> Example:
        path = self.path / address.shard
        try:
            start, end = address.entry.offset, max(address.end, address.entry.offset)
            limits.require_at_most(end - start, limits.VIDEO_BYTES, "bytes")
            payload = tfrecord.payload_of(read_range(path, start, end))
        except InputError as error:
            raise InputError(
                f"{path}: record {address.position} ({address.entry.id}): {error}; "
                "run `vrdjax prepare` again"
            ) from None
        return self._parse(payload) | {ORIGIN: self.metadata}

    def fingerprint(self, split: str) -> str:
        """Equal for equal data, wherever it is kept."""
        contents = msgspec.json.encode(
            [self.metadata, [each.digest for each in self._shards(split)]]
        )
        return hashlib.sha256(contents).hexdigest()[:16]

    def size(self, split: str) -> int:
        """In bytes."""
        return sum(shard.length for shard in self._shards(split))

    def _shards(self, split: str) -> list[Shard]:
        with located(self.path):
            return self.splits[resolve_split(split, self.splits)[0]]


def _parser(folder: epath.Path) -> Callable[[bytes], Example]:
    try:
        features = tfds().features.FeatureConnector.from_config(os.fspath(folder))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / 'features.json'} is damaged ({error}); run `vrdjax prepare` again"
        ) from None
    return example_parser(features)
