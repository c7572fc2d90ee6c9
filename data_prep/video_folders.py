"""Labelled video clips: UAV-Human's, or anyone's in SPLIT/CLASS/NAME.mp4."""

import functools
import pathlib
import statistics

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike, new_folder
from vrdjax.io.video import VideoFrames
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.frames import shrunk, stored_frames
from vrdjax.records.shards import Encoded, write_shards
from vrdjax.tasks.action.data import ClipMetadata, clip_features, clip_samples
from vrdjax.tasks.shared.samples import Sample, classes_of, note_labels

CLIPS_PER_SHARD = 64


def prepare(
    out: PathLike,
    annotations: PathLike | None = None,
    videos: PathLike | None = None,
    protocol: str | None = None,
    short_side: int = 256,
) -> dict[str, int]:
    """The videos' names and folders are their annotations, so either keyword gives the folder."""
    source = annotations or videos
    if source is None or (annotations and videos):
        raise InputError("give the folder of videos once, as --videos DIR")
    splits = clip_samples(source, protocol)
    classes, encode = classes_of(splits), functools.partial(_record, short_side)
    note_labels(splits)
    with new_folder(out) as folder:
        shards, sizes = write_shards(folder, splits, clip_features, encode, CLIPS_PER_SHARD)
        usual = statistics.mode(size for each in sizes.values() for size in each.elements())
        write_index(folder, "action", clip_features(), shards, ClipMetadata(classes, usual), {})
    return {split: len(samples) for split, samples in splits.items()}


def _record(short_side: int, sample: Sample[pathlib.Path]) -> Encoded[tuple[int, int]]:
    video = VideoFrames(sample.source)
    frames = stored_frames(video, short_side)._asdict()
    entry = Entry(sample.id, (1,) if sample.label else (), group=sample.label)
    example = {"id": sample.id, "label": sample.label, "frames": frames}
    return entry, example, [shrunk(video.size, short_side)]
