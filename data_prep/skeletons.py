"""Skeleton sequences: N-UCLA, UAV-Human, NTU RGB+D, or the pickle of MMAction2."""

from typing import NamedTuple

import numpy as np

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike, new_folder
from vrdjax.progress import note
from vrdjax.records.folder import Entry, write_index
from vrdjax.records.shards import Encoded, write_shards
from vrdjax.tasks.shared.samples import Sample, classes_of, note_labels
from vrdjax.tasks.skeleton.data.graphs import find_graph
from vrdjax.tasks.skeleton.data.records import SkeletonMetadata, skeleton_features
from vrdjax.tasks.skeleton.data.sets import Source, read_keypoints, skeleton_samples

SEQUENCES_PER_SHARD = 2048
LEAST_DEPTH = 0.02  # of the width or height; less is a flat skeleton's zeros, or its scores


class _Summary(NamedTuple):
    id: str
    people: int
    joints: int
    has_depth: bool


def prepare(
    out: PathLike, annotations: PathLike, protocol: str | None = None, graph: PathLike | None = None
) -> dict[str, int]:
    with new_folder(out) as folder:
        splits = skeleton_samples(annotations, protocol)
        classes = classes_of(splits)
        note_labels(splits)
        shards, summaries = write_shards(
            folder, splits, skeleton_features, _record, SEQUENCES_PER_SHARD
        )
        every = [summary for each in summaries.values() for summary in each]
        seen = [summary for summary in every if summary.people]
        with located(annotations):
            if not seen:
                raise InputError("no sequence has anybody in it")
            if odd := next((each for each in seen if each.joints != seen[0].joints), None):
                raise InputError(
                    f"{odd.id} has {odd.joints} joints, and {seen[0].id} has {seen[0].joints}"
                )
        if len(seen) < len(every):
            note(f"{len(every) - len(seen)} sequences have nobody in them, and are not trained on")
        metadata = SkeletonMetadata(
            classes,
            find_graph(seen[0].joints, graph),
            max(each.people for each in seen),
            2 * sum(each.has_depth for each in seen) > len(seen),
        )
        write_index(folder, "skeleton", skeleton_features(), shards, metadata, {})
    return {split: len(samples) for split, samples in splits.items()}


def _record(sample: Sample[Source]) -> Encoded[_Summary]:
    keypoints = read_keypoints(sample)
    people, _, joints, _ = keypoints.shape
    extent = np.ptp(keypoints[~np.isnan(keypoints[..., 0])], axis=0) if people else np.zeros(3)
    example = {
        "id": sample.id,
        "label": sample.label,
        "shape": keypoints.shape,
        "keypoints": keypoints.ravel(),
    }
    entry = Entry(sample.id, (1,) if people and sample.label else (), group=sample.label)
    has_depth = bool(extent[2] > LEAST_DEPTH * extent[:2].max())
    return entry, example, [_Summary(sample.id, people, joints, has_depth)]
