"""A skeleton sequence as a record."""

import msgspec
import numpy as np

from vrdjax.records.examples import Schema
from vrdjax.records.folder import tfds
from vrdjax.tasks.skeleton.data.graphs import Graph


class SkeletonMetadata(msgspec.Struct, frozen=True):
    classes: tuple[str, ...]
    graph: Graph
    people: int  # 1 or 2
    has_depth: bool


def skeleton_features() -> Schema:
    features = tfds().features
    return features.FeaturesDict(
        {
            "id": features.Text(),
            "label": features.Text(),
            "shape": features.Tensor(shape=(4,), dtype=np.int64),  # person, frame, joint, 3
            "keypoints": features.Tensor(shape=(None,), dtype=np.float32, encoding="bytes"),
        }
    )
