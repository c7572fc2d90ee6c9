import codecs
import json

import numpy as np
import pytest

from vrdjax.errors import InputError
from vrdjax.io import large_json
from vrdjax.io.large_json import VideoEntries


def awkward_text(rng):
    return "".join(rng.choice(list('ab"\\{}[]:, é\n'), rng.integers(8)))


def awkward_value(rng, depth):
    kind = rng.integers(4 if depth else 2)
    if kind < 2:
        return awkward_text(rng) if kind else float(rng.normal())
    values = [awkward_value(rng, depth - 1) for _ in range(rng.integers(4))]
    return values if kind == 2 else {awkward_text(rng): value for value in values}


@pytest.mark.parametrize("chunk", [1, 7, 1 << 19])
def test_streaming_agrees_with_the_standard_library(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(large_json, "CHUNK_BYTES", chunk)
    rng, path = np.random.default_rng(0), tmp_path / "file.json"
    for _ in range(60):
        videos = {awkward_text(rng): [awkward_value(rng, 3)] for _ in range(rng.integers(4))}
        wrapped = {"version": awkward_value(rng, 2), "results": videos, "more": {"results": 1}}
        text = json.dumps(wrapped if rng.random() < 0.5 else videos, indent=rng.choice([None, 2]))
        path.write_bytes(codecs.BOM_UTF8 * rng.integers(2) + text.replace("\n", "\r\n").encode())
        assert {key: json.loads(value) for key, value in VideoEntries(path).items()} == videos


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{"a": [], "b": [{', "cut short"),
        (b'{"a": [], "a": []}', "'a' occurs twice"),
        (b'{"a": [] "b": []}', "comma is missing"),
        (b'{"a": []}\n{"b": []}', "text follows"),
        (b"", "expected"),
    ],
)
def test_broken_files_are_named(tmp_path, text, message):
    (tmp_path / "file.json").write_bytes(text)
    with pytest.raises(InputError, match=rf"file\.json.*{message}"):
        VideoEntries(tmp_path / "file.json")
