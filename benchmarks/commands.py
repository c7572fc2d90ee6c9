"""Each command and its Python call, on ImageNet-VidVRD and on ten copies of it."""

import pathlib
import shutil
import zipfile
from typing import Any

from benchmarks.processes import Measured, python, vrdjax


def survey(scratch: pathlib.Path, vidvrd: pathlib.Path, official: pathlib.Path | None) -> None:
    print(f"{'':24}{'command':>10}{'memory':>10}{'Python':>10}")
    _row("--help", min(vrdjax("--help") for _ in range(3)))
    run, model = scratch / "run", scratch / "model"
    for copies in (1, 10):
        folder = scratch / f"x{copies}"
        labels, records, found = (
            folder / "vidvrd-dataset",
            folder / "records",
            folder / "found.json",
        )
        _copy(vidvrd, labels, copies)
        _both(f"prepare x {copies}", "prepare", "vidvrd", annotations=labels, out=records)
        if copies == 1:
            settings = f"--config.data.dir={records}", "--config.train.steps=300"
            _row(
                "train, 300 steps",
                vrdjax("train", "--config", "vidvrd", "--workdir", run, *settings),
            )
            _both("export", "export", workdir=run, out=model)
        _both(f"predict x {copies}", "predict", model=model, data=records, split="test", out=found)
        truth = {"annotations": labels, "split": "test", "predictions": found}
        ours = _both(f"evaluate x {copies}", "evaluate", **truth)
        _both(f"diagnose x {copies}", "evaluate", diagnose=True, **truth)
        _both(f"report x {copies}", "report", out=folder / "report.html", **truth)
        if official and copies == 1:
            (labels / "videos").mkdir()  # the script looks for ../vidvrd-dataset
            theirs = python(
                official / "evaluate.py", "vidvrd", "test", "relation", found, cwd=records
            )
            _row("the official script", theirs)
            print(
                f"  on {found.stat().st_size / 1e6:.0f} MB of predictions, evaluate is "
                f"{theirs.seconds / ours.seconds:.1f} x as fast, "
                f"in {ours.megabytes / theirs.megabytes:.0%} of the memory"
            )


def _both(label: str, name: str, *positional: str, **options: Any) -> Measured:
    """The Python call is timed after its imports, with the command's compilation cache."""
    command = vrdjax(
        name,
        *positional,
        *(f"--{key}" + f"={value}" * (value is not True) for key, value in options.items()),
    )
    if "out" in options and options["out"].is_dir():
        shutil.rmtree(options["out"])
    keywords = {key: value is True or str(value) for key, value in options.items()}
    tuning = "import vrdjax; vrdjax.tune_process(); " * (name in ("export", "predict"))
    script = (
        f"{tuning}import time; from vrdjax import {name}; start = time.perf_counter(); "
        f"{name}(*{positional!r}, **{keywords!r}); print(time.perf_counter() - start)"
    )
    _row(label, command, f"{python('-c', script).result:8.2f} s")
    return command


def _row(label: str, measured: Measured, more: str = "") -> None:
    print(f"{label:24}{measured.seconds:8.2f} s{measured.megabytes:7.0f} MB{more}", flush=True)


def _copy(vidvrd: pathlib.Path, out: pathlib.Path, copies: int) -> None:
    with zipfile.ZipFile(vidvrd) as archive:
        for name in map(pathlib.Path, archive.namelist()):
            if name.suffix == ".json":
                text = archive.read(name.as_posix())
                (out / name.parent.name).mkdir(parents=True, exist_ok=True)
                for copy in range(copies):
                    new_id = f"{name.stem}_{copy}"
                    renamed = text.replace(name.stem.encode(), new_id.encode())
                    (out / name.parent.name / f"{new_id}.json").write_bytes(renamed)
