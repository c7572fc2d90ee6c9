"""Writing videos as relation records, in parallel."""

import pathlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import joblib

from vrdjax import limits
from vrdjax.data.glove import class_vectors
from vrdjax.data.records import Entry, Example, Shard, shard_name, write_index, write_shard
from vrdjax.data.tracklets import TrackFilter
from vrdjax.data.video_records import VideoFacts, VideoStatistics, video_features, video_to_example
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike, new_folder
from vrdjax.geometry import overlap
from vrdjax.progress import progress
from vrdjax.structures import Triplet, Video, Vocabulary, merged_relations

VIDEOS_PER_SHARD = 128


class _Written(NamedTuple):
    shard: Shard
    classes: set[str]
    triplets: Counter[Triplet]


def write_records(
    out: PathLike,
    splits: Mapping[str, Sequence[Any]],
    load: Callable[[Any], Video],
    appearance_dim: int,
    track_filter: TrackFilter,
    glove: PathLike | None = None,
) -> dict[str, int]:
    """Write `load(key)` for each split's keys, and return the number of videos in each split."""
    if glove is not None:
        pathlib.Path(glove).stat()
    with new_folder(out) as folder:
        jobs = []
        for split, keys in splits.items():
            count = -(-len(keys) // VIDEOS_PER_SHARD)
            jobs += [
                (split, folder / shard_name(split, k, count), keys[k::count]) for k in range(count)
            ]
        workers = min(joblib.cpu_count(), -(-sum(map(len, splits.values())) // VIDEOS_PER_SHARD))
        results = joblib.Parallel(workers, return_as="generator")(
            joblib.delayed(_write_shard)(path, keys, load, appearance_dim) for _, path, keys in jobs
        )
        features = video_features(appearance_dim)

        shards: dict[str, list[Shard]] = {split: [] for split in splits}
        triplets: dict[str, Counter[Triplet]] = {split: Counter() for split in splits}
        classes: set[str] = set()
        for written, (split, _, _) in zip(progress(results, "shard", len(jobs)), jobs, strict=True):
            shards[split].append(written.shard)
            triplets[split] += written.triplets
            classes |= written.classes
        _require_distinct_ids(shards)

        predicates = {predicate for each in triplets.values() for _, predicate, _ in each}
        vocabulary = Vocabulary(tuple(sorted(classes)), tuple(sorted(predicates)))
        vectors = {} if glove is None else class_vectors(glove, vocabulary.classes)
        word_dim = len(next(iter(vectors.values()), ()))
        facts = VideoFacts(vocabulary, appearance_dim, word_dim, track_filter)
        counts = {split: sorted(each.items()) for split, each in triplets.items()}
        write_index(folder, "relation", features, shards, facts, VideoStatistics(counts, vectors))
    return {split: len(keys) for split, keys in splits.items()}


def _write_shard(
    path: pathlib.Path, keys: Sequence[Any], load: Callable[[Any], Video], appearance_dim: int
) -> _Written:
    classes: set[str] = set()
    triplets: Counter[Triplet] = Counter()

    def records() -> Iterator[tuple[Entry, Example]]:
        for video in map(load, keys):
            classes.update(each.category for each in (*video.objects, *video.tracklets))
            triplets.update(each.triplet for each in merged_relations(video.relations))
            with located(f"video {video.id}"):
                limits.require_at_most(len(video.tracklets), limits.TRACKLETS, "tracklets")
            sizes = tuple(
                sum(1 for each in video.tracklets if overlap(each.span, (part.begin, part.end)))
                for part in video.stretches
            )
            yield Entry(video.id, sizes), video_to_example(video, appearance_dim)

    return _Written(write_shard(path, video_features(appearance_dim), records()), classes, triplets)


def _require_distinct_ids(shards: Mapping[str, list[Shard]]) -> None:
    for split, each in shards.items():
        ids = Counter(entry.id for shard in each for entry in shard.entries)
        video_id, count = ids.most_common(1)[0]
        if count > 1:
            raise InputError(f"{split}: {count} files have the video_id {video_id!r}; keep one")
