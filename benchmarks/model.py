"""`configs/vidor.py` against the paper in PyTorch, on generated records of VidOR's shape."""

import json
import os
import pathlib
from collections.abc import Sequence

from benchmarks.processes import call, vrdjax

THROUGHPUT = "benchmarks.throughput"
LARGEST_PEER_BATCH = 8  # its RoI features take 4 GB for one video of 180 tracklets


def compare(
    scratch: pathlib.Path, count: int, batch_sizes: Sequence[int], epochs: int, compiled: bool
) -> None:
    records = scratch / "vidor-shaped"
    vrdjax("prepare", "vidor-shaped", "--count", count, "--out", records)
    variants = [False, True][: 1 + compiled]
    for batch_size in batch_sizes:
        export, ours = _train(scratch, records, -(-count // batch_size), batch_size, epochs)
        if batch_size > LARGEST_PEER_BATCH:
            print(f"training, batch {batch_size}: {ours:.1f} videos/s", flush=True)
            continue
        steps = min(count, 2048) // batch_size
        theirs = [
            call(THROUGHPUT, "baseline_training", export, records, steps, v) for v in variants
        ]
        _report(f"training, batch {batch_size}", ours, theirs)
    first, second = call(THROUGHPUT, "our_prediction", export, records)
    theirs = [call(THROUGHPUT, "baseline_prediction", export, records, v) for v in variants]
    _report("prediction", second, theirs)
    print(f"  the first pass, which compiles, took {count / first - count / second:.0f} s longer")
    export, ours = _train(scratch, records, -(-count // 4), 4, epochs, "vidor_best")
    predicts = call(THROUGHPUT, "our_prediction", export, records)[1]
    print(f"vidor_best: trains on {ours:.1f} videos/s at batch 4, and predicts {predicts:.1f}")


def _train(
    scratch: pathlib.Path,
    records: pathlib.Path,
    epoch: int,
    batch_size: int,
    epochs: int,
    config: str = "vidor",
) -> tuple[pathlib.Path, float]:
    """The real command, with an empty compilation cache. Its rate is that after epoch 1."""
    workdir, seen = scratch / f"{config}-{batch_size}", {}
    settings = {
        "data.dir": records,
        "data.validation_split": "",
        "train.batch_size": batch_size,
        "train.steps": epochs * epoch,
        "train.log_every": epoch,
    }

    def rows() -> list[dict[str, float]]:
        log = workdir / "metrics.jsonl"
        return list(map(json.loads, log.read_text().split("\n")[:-1])) if log.exists() else []

    def watch(seconds: float) -> None:
        for row in rows():
            seen.setdefault(row["step"], seconds)

    overrides = [f"--config.{key}={value}" for key, value in settings.items()]
    cold = os.environ | {"XDG_CACHE_HOME": str(scratch / f"cache-{batch_size}")}
    vrdjax("train", "--config", config, "--workdir", workdir, *overrides, watch=watch, env=cold)
    seconds = sum(1 / row["examples_per_second"] for row in rows()[1 - epochs :]) / (epochs - 1)
    extra = seen[epoch] - seconds * epoch * batch_size
    print(
        f"{config}, batch {batch_size}: first step after {seen[1]:.0f} s; "
        f"starting, compiling and first reading took {extra:.0f} s; "
        f"loss {rows()[0]['loss']:.1f} to {rows()[-1]['loss']:.1f}"
    )
    return workdir / "export", 1 / seconds


def _report(name: str, ours: float, theirs: Sequence[float]) -> None:
    peers = ", compiled ".join(f"{each:.1f}" for each in theirs)
    print(f"{name}: {ours:.1f} videos/s; PyTorch {peers}; {ours / max(theirs):.1f} x", flush=True)
