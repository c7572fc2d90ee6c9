"""Writing videos as relation records."""

import functools
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from vrdjax import limits
from vrdjax.errors import located
from vrdjax.geometry import overlap
from vrdjax.io.files import PathLike, new_folder
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.shards import Encoded, write_shards
from vrdjax.structures import Video, Vocabulary, merged_relations
from vrdjax.tasks.relation.data.glove import class_vectors
from vrdjax.tasks.relation.data.records import (
    VideoFacts,
    VideoStatistics,
    video_features,
    video_to_example,
)
from vrdjax.tracks.selection import TrackFilter

VIDEOS_PER_SHARD = 128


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
    features = video_features(appearance_dim)
    with new_folder(out) as folder:
        encode = functools.partial(_record, load, appearance_dim)
        schema = functools.partial(video_features, appearance_dim)
        shards, seen = write_shards(folder, splits, schema, encode, VIDEOS_PER_SHARD)
        classes = {name for each in seen.values() for name in each if isinstance(name, str)}
        triplets = {
            split: sorted(item for item in each.items() if isinstance(item[0], tuple))
            for split, each in seen.items()
        }
        predicates = {predicate for each in triplets.values() for (_, predicate, _), _ in each}
        vocabulary = Vocabulary(tuple(sorted(classes)), tuple(sorted(predicates)))
        vectors = {} if glove is None else class_vectors(glove, vocabulary.classes)
        word_dim = len(next(iter(vectors.values()), ()))
        facts = VideoFacts(vocabulary, appearance_dim, word_dim, track_filter)
        write_index(folder, "relation", features, shards, facts, VideoStatistics(triplets, vectors))
    return {split: len(keys) for split, keys in splits.items()}


def _record(load: Callable[[Any], Video], appearance_dim: int, key: Any) -> Encoded:
    """The video's classes and triplets are counted."""
    video = load(key)
    with located(f"video {video.id}"):
        limits.require_at_most(len(video.tracklets), limits.TRACKLETS, "tracklets")
    sizes = tuple(
        sum(1 for each in video.tracklets if overlap(each.span, (part.begin, part.end)))
        for part in video.stretches
    )
    classes = {each.category for each in (*video.objects, *video.tracklets)}
    triplets = [each.triplet for each in merged_relations(video.relations)]
    return Entry(video.id, sizes), video_to_example(video, appearance_dim), [*classes, *triplets]
