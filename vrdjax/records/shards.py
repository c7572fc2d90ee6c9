"""Writing a data set's shards in parallel, for any task."""

import pathlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias, TypeVar

import joblib

from vrdjax.errors import InputError
from vrdjax.progress import progress
from vrdjax.records.examples import Example, Schema
from vrdjax.records.folder import Entry, Shard, shard_name, write_shard

Key = TypeVar("Key")
Counted = TypeVar("Counted", bound=Hashable)
Encoded: TypeAlias = tuple[Entry, Example, Iterable[Counted]]


def write_shards(
    folder: pathlib.Path,
    splits: Mapping[str, Sequence[Key]],
    schema: Callable[[], Schema],
    encode: Callable[[Key], Encoded[Counted]],
    per_shard: int,
) -> tuple[dict[str, list[Shard]], dict[str, Counter[Counted]]]:
    """Write `encode(key)` for each split's keys. Returns each split's shards and counts."""
    jobs = []
    for split, keys in splits.items():
        count = -(-len(keys) // per_shard)
        jobs += [
            (split, folder / shard_name(split, k, count), keys[k::count]) for k in range(count)
        ]
    workers = min(joblib.cpu_count(), -(-sum(map(len, splits.values())) // per_shard))
    results = joblib.Parallel(workers, return_as="generator")(
        joblib.delayed(_write)(path, keys, schema, encode) for _, path, keys in jobs
    )
    shards: dict[str, list[Shard]] = {split: [] for split in splits}
    counts: dict[str, Counter[Counted]] = {split: Counter() for split in splits}
    for (shard, more), (split, _, _) in zip(
        progress(results, "shard", len(jobs)), jobs, strict=True
    ):
        shards[split].append(shard)
        counts[split].update(more)
    _require_distinct_ids(shards)
    return shards, counts


def _write(
    path: pathlib.Path,
    keys: Sequence[Key],
    schema: Callable[[], Schema],
    encode: Callable[[Key], Encoded[Counted]],
) -> tuple[Shard, Counter[Counted]]:
    counts: Counter[Counted] = Counter()

    def records() -> Iterator[tuple[Entry, Example]]:
        for entry, example, things in map(encode, keys):
            counts.update(things)
            yield entry, example

    return write_shard(path, schema(), records()), counts


def _require_distinct_ids(shards: Mapping[str, list[Shard]]) -> None:
    for split, each in shards.items():
        ids = Counter(entry.id for shard in each for entry in shard.entries)
        video_id, count = ids.most_common(1)[0]
        if count > 1:
            raise InputError(f"{split}: {count} files have the video_id {video_id!r}; keep one")
