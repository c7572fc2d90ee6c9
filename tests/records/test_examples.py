import pathlib

import numpy as np
import pytest

from vrdjax.records import tfrecord
from vrdjax.records.examples import example_parser
from vrdjax.records.folder import tfds

SHARDS = sorted((pathlib.Path(__file__).parents[1] / "released").rglob("*-test.tfrecord-*"))


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for name in theirs:
            assert_same(ours[name], theirs[name])
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("shard", SHARDS, ids=lambda path: path.parents[1].name)
def test_each_tasks_record_reads_as_tfds_reads_it(shard):
    features = tfds().features.FeatureConnector.from_config(str(shard.parent))
    payload = tfrecord.payload_of(shard.read_bytes())
    assert_same(example_parser(features)(payload), features.deserialize_example_np(payload))


@pytest.mark.parametrize("length", [0, 1, 127, 128, 2**14 - 1, 2**14, 2**21 + 1])
def test_lengths_of_every_width(length):
    tensor = tfds().features.Tensor
    features = tfds().features.FeaturesDict(
        {
            "bytes": tensor(shape=(None,), dtype=np.uint8, encoding="bytes"),
            "table": {
                "names": tensor(shape=(None,), dtype=np.str_),
                "pairs": tensor(shape=(None, 2), dtype=np.int64),
            },
        }
    )
    rng, rows = np.random.default_rng(length), min(length, 200)
    table = {"names": ["", "dög\0"][:length], "pairs": rng.integers(-(2**62), 2**62, (rows, 2))}
    data = rng.integers(256, size=length, dtype=np.uint8)
    payload = features.serialize_example({"bytes": data, "table": table})
    found = example_parser(features)(payload)
    np.testing.assert_array_equal(found["bytes"], data, strict=True)
    np.testing.assert_array_equal(found["table"]["pairs"], table["pairs"], strict=True)
    assert [name.decode() for name in found["table"]["names"]] == table["names"]
