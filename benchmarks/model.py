"""`configs/vidor.py` against the paper in PyTorch, on generated records of VidOR's shape."""

import json
import os
import pathlib
from collections.abc import Sequence

from benchmarks.processes import in_turns, print_ratio, vrdjax

THROUGHPUT = "benchmarks.throughput"
LARGEST_PEER_BATCH = 8  # its RoI features take 4 GB for one video of 180 tracklets


def compare(scratch: pathlib.Path, count: int, batch_sizes: Sequence[int], compiled: bool) -> None:
    records = scratch / "vidor-shaped"
    vrdjax("prepare", "vidor-shaped", "--count", count, "--out", records)
    variants = sorted({False, compiled})
    for batch_size in batch_sizes:
        export, ours = _train(scratch, records, -(-count // batch_size), batch_size)
        name, steps = f"training, batch {batch_size}", min(count, 2048) // batch_size
        if batch_size > LARGEST_PEER_BATCH:
            print(f"{name}: {ours:.4g}/s", flush=True)
            continue
        peers = [(THROUGHPUT, "baseline_training", export, records, steps, v) for v in variants]
        print_ratio(name, ours, [max(each) for each in in_turns(*peers, rounds=2)])
    peers = [(THROUGHPUT, "baseline_prediction", export, records, v) for v in variants]
    passes, *theirs = in_turns((THROUGHPUT, "our_prediction", export, records), *peers, rounds=2)
    print_ratio("prediction", max(passes), [max(each) for each in theirs])
    print(f"  compiling took us {count / passes[0] - count / passes[1]:.0f} s")


def pair_head(scratch: pathlib.Path, count: int) -> None:
    records = scratch / "for-pairs"
    vrdjax("prepare", "vidor-shaped", "--count", count, "--out", records)
    export, trains = _train(scratch, records, -(-count // 4), 4, "vidor_best")
    (passes,) = in_turns((THROUGHPUT, "our_prediction", export, records))
    print(f"vidor_best: trains on {trains:.4g} videos/s at batch 4, and predicts {max(passes):.4g}")


def _train(
    scratch: pathlib.Path,
    records: pathlib.Path,
    epoch: int,
    batch_size: int,
    config: str = "vidor",
) -> tuple[pathlib.Path, float]:
    """The real command, with an empty compilation cache. Its rate is that of epoch 2."""
    workdir, seen = scratch / f"{config}-{batch_size}", {}
    settings = {
        "data.dir": records,
        "data.validation_split": "",
        "train.batch_size": batch_size,
        "train.steps": 2 * epoch,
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
    seconds = 1 / rows()[-1]["examples_per_second"]
    extra = seen[epoch] - seconds * epoch * batch_size
    print(
        f"{config}, batch {batch_size}: first step after {seen[1]:.0f} s; "
        f"starting, compiling and first reading took {extra:.0f} s; "
        f"loss {rows()[0]['loss']:.1f} to {rows()[-1]['loss']:.1f}"
    )
    return workdir / "export", 1 / seconds
