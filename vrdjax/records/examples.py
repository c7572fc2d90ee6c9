"""Reading a serialized `tf.train.Example` by its TFDS schema, without copying its large arrays.

TFDS's `deserialize_example_np` gives the same values. But it copies each array twice and walks its
schema anew for each record, which holds the interpreter for longer than a GPU takes over a video.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, cast

import numpy as np

Example: TypeAlias = dict[str, Any]
Schema: TypeAlias = Any  # a feature of TFDS, which has no types
Reader: TypeAlias = Callable[[Mapping[bytes, memoryview]], object]  # of each serialized `Feature`


def example_parser(features: Schema) -> Callable[[bytes], Example]:
    """For a `FeaturesDict` of texts and tensors."""
    read = _reader(features)

    def parse(payload: bytes) -> Example:
        (table,) = _parts(memoryview(payload))
        return cast(Example, read({bytes(k): value for k, value in map(_parts, _parts(table))}))

    return parse


def _reader(feature: Schema, *path: str) -> Reader:
    from tensorflow_datasets.proto import tf_feature_pb2

    if hasattr(feature, "items"):
        readers = {name: _reader(each, *path, name) for name, each in feature.items()}
        return lambda stored: {name: read(stored) for name, read in readers.items()}
    key, dtype = "/".join(path).encode(), feature.np_dtype
    shape = [-1 if size is None else size for size in feature.shape]

    def raw(stored: Mapping[bytes, memoryview]) -> object:
        (values,) = _parts(stored[key])
        return np.frombuffer(next(_parts(values)), dtype).reshape(shape)

    def listed(stored: Mapping[bytes, memoryview]) -> object:
        message = tf_feature_pb2.Feature.FromString(stored[key])
        values = getattr(message, message.WhichOneof("kind")).value[:]
        return np.array(values, dtype).reshape(shape) if shape else values[0]

    return raw if feature.get_serialized_info().np_dtype != dtype else listed


def _parts(message: memoryview) -> Iterator[memoryview]:
    """The fields of a protocol buffer, each of which is a tag byte, a varint length and data."""
    end = 0
    while end < len(message):
        at, length, shift = end + 1, 0, 0
        while message[at] & 0x80:
            at, length, shift = at + 1, length | (message[at] & 0x7F) << shift, shift + 7
        end = at + 1 + (length | message[at] << shift)
        yield message[at + 1 : end]
