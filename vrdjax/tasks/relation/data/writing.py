"""Writing videos as relation records."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from vrdjax.geometry import overlap
from vrdjax.io.files import PathLike, as_path, new_folder
from vrdjax.progress import note, note_counts
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.shards import Encoded, Key, write_shards
from vrdjax.structures import Video, Vocabulary, merged_relations
from vrdjax.tasks.relation.data.glove import class_vectors
from vrdjax.tasks.relation.data.records import (
    VideoMetadata,
    VideoStatistics,
    video_features,
    video_to_example,
)
from vrdjax.tracks.selection import TrackFilter

VIDEOS_PER_SHARD = 128

Counted: TypeAlias = tuple[str, ...]  # a kind of thing, and its names


def write_records(
    out: PathLike,
    splits: Mapping[str, Sequence[Key]],
    load: Callable[[Key], tuple[Video, int]],
    appearance_dim: int,
    track_filter: TrackFilter,
    glove: PathLike | None = None,
    source: str = "",
) -> dict[str, int]:
    """Write each split's videos, and return their numbers.

    `load` gives a video, and the number of its tracklets that the filter left out.
    """
    if glove is not None:
        as_path(glove).stat()
    with new_folder(out) as folder:
        encode = functools.partial(_record, load, appearance_dim)
        schema = functools.partial(video_features, appearance_dim)
        shards, seen = write_shards(folder, splits, schema, encode, VIDEOS_PER_SHARD)
        classes: Counter[str] = Counter()
        predicates: Counter[str] = Counter()
        statistics = VideoStatistics({split: [] for split in seen})
        for split, counts in seen.items():
            for (kind, *names), count in sorted(counts.items()):
                if kind == "class":
                    classes[names[0]] += count
                elif kind == "triplet":
                    subject, predicate, target = names
                    predicates[predicate] += count
                    statistics.triplet_counts[split].append(((subject, predicate, target), count))
        vocabulary = Vocabulary(tuple(sorted(classes)), tuple(sorted(predicates)))
        if glove is not None:
            statistics.word_vectors.update(class_vectors(glove, vocabulary.classes))
        word_dim = len(next(iter(statistics.word_vectors.values()), ()))
        metadata = VideoMetadata(vocabulary, appearance_dim, word_dim, track_filter, source)
        write_index(folder, "relation", schema(), shards, metadata, statistics)
    note_counts("classes", classes)
    note_counts("predicates", predicates)
    if left_out := sum(counts["left out",] for counts in seen.values()):
        note(
            f"left out {left_out} tracklets, by --min-detections {track_filter.min_detections}, "
            f"--min-score {track_filter.min_score:g} and --max-tracklets {track_filter.best}"
        )
    return {split: len(keys) for split, keys in splits.items()}


def _record(
    load: Callable[[Key], tuple[Video, int]], appearance_dim: int, key: Key
) -> Encoded[Counted]:
    video, left_out = load(key)
    sizes = tuple(
        sum(1 for each in video.tracklets if overlap(each.span, (part.begin, part.end)))
        for part in video.stretches
    )
    counted: list[Counted] = [("left out",)] * left_out
    counted += [("class", each.category) for each in {*video.objects, *video.tracklets}]
    counted += [("triplet", *each.triplet) for each in merged_relations(video.relations)]
    return Entry(video.id, sizes), video_to_example(video, appearance_dim), counted
