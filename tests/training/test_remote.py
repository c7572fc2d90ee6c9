"""`gs://` paths, on a file system in memory."""

import fsspec
import pytest
from etils.epath import backend
from fsspec.implementations.memory import MemoryFileSystem

import vrdjax
from tests.support import TINY, assert_same_weights
from vrdjax.io.files import as_path
from vrdjax.records.folder import Records


class Bucket(MemoryFileSystem):
    protocol = "gs"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(str(path).removeprefix("gs://"))

    def _open(self, path, mode="rb", **options):
        assert "a" not in mode, "an object store cannot append"
        if "r" in mode:  # each reader has its own position
            return fsspec.implementations.memory.MemoryFile(data=self.cat_file(path))
        return super()._open(path, mode, **options)


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setattr(backend._FileSystemSpecBackend, "_get_filesystem", lambda *_: Bucket())
    monkeypatch.setattr(fsspec, "filesystem", lambda *_: Bucket())
    yield "gs://bucket"
    Bucket.store.clear()


@pytest.mark.slow
def test_records_and_a_resumed_run_in_a_bucket(bucket, finished_run):
    vrdjax.prepare("scenes", f"{bucket}/records", count=110)
    run, settings = as_path(f"{bucket}/run"), TINY | {"data.dir": f"{bucket}/records"}
    vrdjax.train("demo", run, settings)
    (run / "export").rmtree()
    (run / "checkpoints" / "60" / "manifest.json").unlink()  # as an interrupted upload leaves it
    vrdjax.train("demo", run, settings)
    assert_same_weights(run / "export", finished_run / "export")
    assert len((run / "metrics.jsonl").read_text().splitlines()) == 60


def test_a_record_costs_one_request(bucket, monkeypatch):
    vrdjax.prepare("scenes", f"{bucket}/records", count=3)
    records, requests = Records(f"{bucket}/records"), []
    for name in ("cat_file", "info", "_open", "exists"):
        method = getattr(Bucket, name)
        monkeypatch.setattr(
            Bucket, name, lambda *a, m=method, **k: requests.append(m) or m(*a, **k)
        )
    assert records.read(records.addresses("train")[1])["id"] == b"scene00001"
    assert len(requests) == 1
