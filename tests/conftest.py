import gc
import os
import pathlib

import pytest

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["EPATH_USE_TF"] = "false"

import jax
import numpy as np

import vrdjax
from tests.support import TINY
from vrdjax.structures import Detections
from vrdjax.training.distributed import start_runtime


@pytest.fixture(scope="session", autouse=True)
def _own_compilation_cache(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["XDG_CACHE_HOME"] = str(shared / "cache")
    gc.set_threshold(100_000)  # as the command does, since tracing makes many objects
    # This raises if a test module started JAX on import, before the runtime was configured.
    jax.config.update("jax_num_cpu_devices", 4)
    vrdjax.tune_process()
    start_runtime()


@pytest.fixture(scope="session")
def real_data():
    folder = pathlib.Path(os.environ.get("VRDJAX_DATA", "/nonexistent")).absolute()
    if not folder.is_dir():
        pytest.skip("VRDJAX_DATA does not name a folder of the public data")
    return folder


@pytest.fixture(scope="session")
def vidvrd_zip(real_data):
    return real_data / "vidvrd" / "VidVRD-dataset.zip"


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """Records of 110 training and 11 test scenes."""
    out = tmp_path_factory.mktemp("scenes") / "records"
    vrdjax.prepare("scenes", out, count=110)
    return out


@pytest.fixture(scope="session")
def finished_run(tmp_path_factory, scenes):
    """A tiny model of boxes alone. Tests that change the folder work on a copy."""
    workdir = tmp_path_factory.mktemp("finished") / "run"
    vrdjax.train("demo", workdir, TINY | {"data.dir": scenes})
    return workdir


@pytest.fixture
def square_detector(monkeypatch):
    """In place of a network: the bright pixels are a dog, and a ball lies to its right."""

    def detect(frames):
        for number, image in frames:
            calls.append(number)
            if box := image.convert("L").point(lambda value: 255 * (value > 127)).getbbox():
                boxes = np.array([box, [70, 40, 80, 50], [0, 50, 9, 60]], float)
                names, looks = ["dog", "sports ball", "giraffe"], np.eye(3, 4)
                yield Detections(number, boxes, np.full(3, 0.9), names, looks)
            else:
                yield Detections(number, np.empty((0, 4)), np.empty(0), [], np.empty((0, 4)))

    calls = []
    monkeypatch.setattr("vrdjax.frontend.pipeline.load_detector", lambda *_: detect)
    return calls
