"""SUTD-TrafficQA or NExT-QA: questions with their videos, with features of them, or alone."""

import functools
import pathlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.geometry import Floats, evenly_spaced
from vrdjax.io.files import PathLike, new_folder
from vrdjax.io.media import VIDEO_SUFFIXES, find_videos
from vrdjax.io.pickles import load_npy
from vrdjax.io.video import VideoFrames
from vrdjax.progress import note_counts
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.frames import Frames, stored_frames
from vrdjax.records.shards import Encoded, write_shards
from vrdjax.tasks.qa.data import Question, question_files, question_samples
from vrdjax.tasks.qa.records import QuestionMetadata, question_columns, question_features
from vrdjax.tasks.shared.samples import Sample

VIDEOS_PER_SHARD = 256
FRAMES, SHORT_SIDE = 32, 448


class _Video(NamedTuple):
    questions: list[Question]
    file: pathlib.Path | None


def prepare(
    out: PathLike,
    annotations: PathLike,
    videos: PathLike | None = None,
    features: PathLike | None = None,
    frames: int | None = None,
    short_side: int | None = None,
) -> dict[str, int]:
    """`features` is a folder of VIDEO.npy. Of each video, `frames` frames or features are kept."""
    if videos and features:
        raise InputError("give --videos or --features, not both")
    if not videos:
        refuse_options(
            {"short_side": short_side, "frames": None if features else frames}, "without --videos"
        )
    samples = question_samples(question_files(annotations))
    kinds = Counter(
        each.source.kind for split in samples.values() for each in split if each.source.kind
    )
    note_counts("types of question", kinds)
    files = find_videos(videos) if videos else _feature_files(features) if features else None
    with located(videos or features):
        splits = {split: _by_video(each, files) for split, each in samples.items()}
    options = max(len(sample.source.options) for each in samples.values() for sample in each)
    first = next(iter(splits.values()))[0].file
    metadata = QuestionMetadata(
        options, bool(videos), _features(first).shape[1] if features and first else 0
    )
    with new_folder(out) as folder:
        encode = functools.partial(_record, metadata, frames or FRAMES, short_side or SHORT_SIDE)
        shards, _ = write_shards(folder, splits, question_features, encode, VIDEOS_PER_SHARD)
        write_index(folder, "qa", question_features(), shards, metadata, {})
    return {split: len(each) for split, each in samples.items()}


def _by_video(
    samples: list[Sample[Question]], files: Mapping[str, pathlib.Path] | None
) -> list[_Video]:
    videos: dict[str, list[Question]] = {}
    for sample in samples:
        videos.setdefault(sample.source.video, []).append(sample.source)
    if files is not None and (missing := sorted(videos.keys() - files.keys())):
        raise InputError(f"it lacks {len(missing)} of the videos asked about, such as {missing[0]}")
    return [_Video(each, files[name] if files else None) for name, each in sorted(videos.items())]


def _record(
    metadata: QuestionMetadata, count: int, short_side: int, video: _Video
) -> Encoded[None]:
    frames, features = Frames.of([]), np.zeros((0, 0), np.float16)
    if video.file and metadata.has_frames:
        frames = stored_frames(VideoFrames(video.file), short_side, count)
    elif video.file:
        features = _features(video.file)
        if features.shape[1] != metadata.feature_dim:
            raise InputError(
                f"{video.file} is {features.shape[1]} wide, not {metadata.feature_dim}"
            )
        features = features[evenly_spaced(len(features), min(count, len(features)))]
    questions = sorted(video.questions, key=lambda each: each.answer < 0)  # to train on come first
    example = {
        "id": questions[0].video,
        "questions": question_columns(questions, metadata.options),
        "frames": frames._asdict(),
        "features": features.ravel(),
    }
    sizes = tuple(1 for each in questions if each.answer >= 0)
    return Entry(questions[0].video, sizes), example, ()


def _feature_files(folder: PathLike) -> dict[str, pathlib.Path]:
    """VIDEO.npy, or VIDEO.mp4.npy."""
    files = pathlib.Path(folder).expanduser().resolve(strict=True).rglob("*.npy")
    stems = {pathlib.PurePath(file.stem): file for file in files}
    return {s.stem if s.suffix.lower() in VIDEO_SUFFIXES else s.name: f for s, f in stems.items()}


def _features(file: pathlib.Path) -> Floats:
    """[frame, dim], from an array whose last axis is the features and whose others run in time."""
    with located(file), file.open("rb") as stream:
        array = load_npy(stream)
        is_numeric = isinstance(array, np.ndarray) and array.dtype.kind in "iuf"
        if not (is_numeric and array.size and array.ndim and (np.abs(array) < 6e4).all()):
            raise InputError("expected an array [frames, width] of finite numbers that fit float16")
    features: Floats = array.reshape(-1, array.shape[-1]).astype(np.float16)
    return features
