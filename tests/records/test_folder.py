import dataclasses
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from tensorboardX.record_writer import RecordWriter
from vrdjax.data_prep.scenes import APPEARANCE_DIM, generate

from vrdjax.errors import InputError
from vrdjax.records import tfrecord
from vrdjax.records.examples import example_parser
from vrdjax.records.folder import Records
from vrdjax.tasks.relation.data.records import video_features, video_from_example, video_to_example


def test_framing_equals_another_writers(tmp_path):
    theirs, ours = RecordWriter(str(tmp_path / "theirs")), io.BytesIO()
    theirs.write(b"payload")
    theirs.close()
    tfrecord.write_record(ours, b"payload")
    assert ours.getvalue() == (tmp_path / "theirs").read_bytes()


def test_a_video_survives_a_record():
    video = generate(3)
    unsure = dataclasses.replace(video.tracklets[0], probabilities={"dög": 0.25, "cat": 0.75})
    video = dataclasses.replace(video, tracklets=(unsure, *video.tracklets[1:]))
    features = video_features(APPEARANCE_DIM)
    record = features.serialize_example(video_to_example(video, APPEARANCE_DIM))
    found = video_from_example(example_parser(features)(record))
    assert list(map(str, found.relations)) == list(map(str, video.relations))
    assert (found.id, found.frame_count, found.stretches) == (
        video.id,
        video.frame_count,
        video.stretches,
    )
    for ours, theirs in zip(found.tracklets, video.tracklets, strict=True):
        assert (ours.span, ours.probabilities) == (theirs.span, theirs.probabilities)
        np.testing.assert_array_equal(ours.boxes, theirs.boxes)
        np.testing.assert_array_equal(ours.appearance[::4], theirs.appearance)


def test_another_process_prepares_the_same_bytes(tmp_path, scenes):
    command = ["prepare", "scenes", "--count", "110", "--out", str(tmp_path / "again")]
    subprocess.run([sys.executable, "-m", "vrdjax", *command], check=True)
    assert Records(tmp_path / "again").fingerprint("train") == Records(scenes).fingerprint("train")


def test_reading_imports_nothing_and_so_is_safe_on_any_thread(scenes):
    script = (
        "import sys; from vrdjax.records.folder import Records; "
        "records = Records(sys.argv[1]); before = set(sys.modules); "
        "records.read(records.addresses('test')[0]); print(set(sys.modules) - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, scenes], text=True) == "set()\n"


def test_a_corrupt_record_names_its_shard_and_index(tmp_path, scenes):
    records = Records(shutil.copytree(scenes, tmp_path / "copy"))
    address = records.addresses("test")[5]
    with open(records.path / address.shard, "r+b") as file:
        file.seek(address.entry.offset + 100)
        file.write(b"oops")
    with pytest.raises(InputError, match=r"test\.tfrecord-00000-of-00001: record 5 .*corrupt"):
        records.read(address)


def test_a_later_format_is_refused(tmp_path, scenes):
    manifest = json.loads((scenes / "manifest.json").read_text()) | {"format_version": 99}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="upgrade vrdjax"):
        Records(tmp_path)


def test_tensorflow_datasets_loads_records(scenes):
    pytest.importorskip("tensorflow", reason="TensorFlow is not a dependency")
    import tensorflow_datasets as tfds

    loaded = tfds.as_numpy(tfds.builder_from_directory(scenes).as_dataset(split="test"))
    by_id = {example["id"].decode(): example for example in loaded}
    assert len(by_id) == 11
    boxes = np.concatenate([each.boxes for each in generate(110).tracklets])
    np.testing.assert_array_equal(by_id["scene00110"]["tracklets"]["boxes"], boxes)
