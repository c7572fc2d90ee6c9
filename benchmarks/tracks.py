"""From a CSV of tracks to the relation table, with the default model: short, long and varied."""

import os
import pathlib

from benchmarks.processes import Measured, call, python, vrdjax

FPS, SIZE, OBJECTS = 30, (1280, 720), 10
CLASSES = "person person dog bicycle car person handbag bench person cup".split()


def survey(scratch: pathlib.Path, hours: float) -> None:
    cache = scratch / "tracks-cache"
    options = {"env": os.environ | {"XDG_CACHE_HOME": str(cache)}}

    def command(tracks: pathlib.Path) -> Measured:
        size, out = "{}x{}".format(*SIZE), scratch / "relations.csv"
        return vrdjax("predict", "--tracklets", tracks, "--size", size, "--out", out, **options)

    def in_python(tracks: pathlib.Path) -> float:
        script = (
            "import time, vrdjax; vrdjax.tune_process(); model = vrdjax.load(); "
            f"start = time.perf_counter(); model.predict({str(tracks)!r}, size={SIZE}); "
            "print(time.perf_counter() - start)"
        )
        return python("-c", script, **options).result

    def generated(seconds: float, objects: int) -> pathlib.Path:
        call(__name__, "write_tracks", scratch / "tracks.csv", round(seconds * FPS), objects)
        return scratch / "tracks.csv"

    tracks = generated(5, 3)
    first, cached = command(tracks), min(command(tracks) for _ in range(5))
    print(
        f"five seconds of 3 objects: {cached.seconds:.2f} s; first run {first.seconds:.2f} s; "
        f"in Python, once loaded, {in_python(tracks):.2f} s"
    )
    counts = []
    for seconds, objects in [(1, 2), (9, 7), (40, 4), (13, 30), (200, 5), (3, 70), (77, 11)]:
        command(generated(seconds, objects))
        counts.append(len(list(cache.rglob("*-cache"))))
    print(f"programs compiled after each of 7 more files of other sizes: {counts}", flush=True)
    for length in (hours, 10 * hours):
        tracks = generated(3600 * length, OBJECTS)
        whole = command(tracks)
        more = f"; in Python {in_python(tracks):.1f} s" if length == hours else ""
        print(
            f"{length:g} h of {OBJECTS} objects ({tracks.stat().st_size / 1e6:.0f} MB): "
            f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB{more}",
            flush=True,
        )


def write_tracks(path: str, frames: int, objects: int) -> None:
    """Each object wanders about the frame for the whole time, with a detector's jitter."""
    import numpy as np

    rng = np.random.default_rng(0)
    half, phase = rng.uniform(20, 110, (objects, 2)), rng.uniform(0, 7, (3, objects, 2))
    pace = rng.uniform(0.001, 0.012, (3, objects, 2))
    with open(path, "w") as file:
        file.write("frame,id,class,score,x1,y1,x2,y2\n")
        for start in range(0, frames, 1000):
            numbers = np.arange(start, min(start + 1000, frames))
            wander = np.sin(numbers[:, None, None, None] * pace + phase).mean(axis=1)
            centre = np.divide(SIZE, 2) + wander * (np.divide(SIZE, 2) - half)
            boxes = np.dstack([centre - half, centre + half])
            boxes += rng.normal(0, 1, boxes.shape)
            for frame, own in zip(numbers.tolist(), boxes.round(1).tolist(), strict=True):
                file.writelines(
                    f"{frame},{k + 1},{CLASSES[k % len(CLASSES)]},0.9,{x1},{y1},{x2},{y2}\n"
                    for k, (x1, y1, x2, y2) in enumerate(own)
                )
