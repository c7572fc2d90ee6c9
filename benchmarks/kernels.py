"""What a step of `configs/vidor.py` asks of an H100. It compiles for one, and runs nothing."""

import collections
import os
import pathlib
from typing import Any
from unittest import mock

import numpy as np

from benchmarks import hlo

BYTES_A_SECOND, FLOP_A_SECOND = 2.6e12, 700e12  # a little below the best that an H100 reaches
LAUNCH_SECONDS = 2.5e-6


def costs(text: str) -> list[float]:
    """Kernels, GB, GFLOP, and the milliseconds if each kernel were bound by one of the two."""
    moved, flop = np.transpose(list(hlo.kernels(text)))
    seconds = np.maximum(moved / BYTES_A_SECOND, flop / FLOP_A_SECOND) + LAUNCH_SECONDS
    return [len(moved), moved.sum() / 1e9, flop.sum() / 1e9, seconds.sum() * 1e3]


def survey(folder: str, spec: str, batch_size: int) -> str:
    """The mean over the buckets, each as common as it is in 7,000 VidOR-shaped videos."""
    os.environ["JAX_SKIP_CUDA_CONSTRAINTS_CHECK"] = "1"
    os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} --xla_gpu_autotune_level=0"
    import jax
    from jax.experimental.topologies import get_topology_desc
    from vrdjax.data_prep import vidor_shaped

    import vrdjax
    from vrdjax.records.folder import Records
    from vrdjax.records.loader import bucket_for
    from vrdjax.tasks import make_task
    from vrdjax.training.batches import TrainingBatches
    from vrdjax.training.distributed import configure_runtime, make_mesh
    from vrdjax.training.state import Blueprint, blank_state
    from vrdjax.training.step import make_step

    def unmatched(cost: Any, valid: Any) -> Any:
        """A callback cannot be compiled without a device."""
        return cost.argmin(axis=-1)

    vidor_shaped.prepare(folder, count=8)
    configure_runtime()
    target = pathlib.Path(spec).read_text()
    mesh = make_mesh(get_topology_desc("", "cuda", target_config=target, topology="1x1x1").devices)
    records, settings = Records(folder), {"train.batch_size": batch_size, "dtype": "bfloat16"}
    task = make_task(vrdjax.load_config("vidor", settings).to_dict(), records.facts)
    blueprint, batches = Blueprint(task), TrainingBatches(task, records)
    step, state = make_step(task, blueprint, mesh), blank_state(task, blueprint)
    sizes = (task.size(vidor_shaped.generate(k, appearance_dim=0)) for k in range(7000))
    counts = collections.Counter(bucket_for(size, task.config.data.buckets) for size in sizes)
    with (
        mock.patch.object(jax, "default_backend", lambda: "gpu"),
        mock.patch("vrdjax.nn.matching._on_host", unmatched),
    ):
        rows = [
            costs(step.lower(state, batches.shapes(each)).compile().as_text()) for each in counts
        ]
    launches, moved, flop, milliseconds = np.average(rows, axis=0, weights=list(counts.values()))
    return (
        f"a step of {batch_size} videos: {launches:.0f} kernels, {moved:.1f} GB, {flop:.0f} GFLOP; "
        f"an estimated {milliseconds:.1f} ms, or {1e3 * batch_size / milliseconds:.0f} videos/s"
    )
