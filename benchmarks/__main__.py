"""`python -m benchmarks [PART]...`. Public data is found in `VRDJAX_DATA`, unless it is given."""

import argparse
import os
import pathlib
import tempfile

from benchmarks import commands, model, tasks, tracks, video
from benchmarks.processes import call

# Each part, and the option that it cannot do without
PARTS = {
    "video": "clips",
    "recall": "clips",
    "tracks": None,
    "model": None,
    "pairs": None,
    "commands": "vidvrd",
    "tracking": "detections",
    "tasks": None,
    "reranking": "torchreid",
}


def parse() -> argparse.Namespace:
    def path(text: str) -> pathlib.Path:
        return pathlib.Path(text).absolute()

    def public(pattern: str) -> pathlib.Path | None:
        return next(path(os.environ.get("VRDJAX_DATA", "data")).glob(pattern), None)

    parser = argparse.ArgumentParser("python -m benchmarks")
    add = parser.add_argument
    add("parts", nargs="*", default=list(PARTS), help=f"any of {', '.join(PARTS)}")
    add("--count", type=int, help="videos for `model` and `pairs` (7,000; on a CPU, 48)")
    add("--batch-sizes", type=int, nargs="+", help="default: 4 32; on a CPU, 4")
    add("--compile", action=argparse.BooleanOptionalAction, default=True, help="torch.compile too")
    add("--hours", type=float, default=1.0, help="for `tracks`, which also tries ten times as many")
    add("--clips", type=path, nargs="+", help="videos for `video` and `recall` (the aircraft)")
    add("--aircraft", type=path, metavar="DIR", help=f"the frames of {video.AIRCRAFT}")
    add("--vidvrd", type=path, metavar="ZIP", help="ImageNet-VidVRD's annotations")
    add("--official", type=path, metavar="DIR", help="a checkout of xdshang/VidVRD-helper")
    add("--detections", type=path, metavar="FILE", help="MOTChallenge text, for `tracking`")
    add("--torchreid", type=path, metavar="DIR", help="its checkout, for `reranking`")
    add("--configs", nargs="+", default=tasks.CONFIGS, choices=tasks.CONFIGS, help="for `tasks`")
    parser.set_defaults(
        aircraft=public(f"vidvrd/frames/{video.AIRCRAFT}"),
        vidvrd=public("vidvrd/VidVRD-dataset.zip"),
        detections=public("mot/PETS09-S2L1/**/det.txt"),
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    if arguments.aircraft and not arguments.clips:
        arguments.clips = [arguments.aircraft]
    return arguments


def measure(part: str, given: argparse.Namespace, hardware: str, scratch: pathlib.Path) -> None:
    on_cpu = hardware.startswith("cpu")
    count = given.count or (48 if on_cpu else 7000)
    match part:
        case "video":
            video.survey(scratch, given.clips, "bfloat16" in hardware, given.compile)
            if given.aircraft and given.vidvrd:
                video.aircraft(scratch, given.aircraft, given.vidvrd)
            video.recall(scratch, given.clips[:1])
        case "recall":
            video.recall(scratch, given.clips)
        case "tracks":
            tracks.survey(scratch, given.hours)
        case "model":
            batch_sizes = given.batch_sizes or ([4] if on_cpu else [4, 32])
            model.compare(scratch, count, batch_sizes, given.compile)
        case "pairs":
            model.pair_head(scratch, count)
        case "commands":
            commands.survey(scratch, given.vidvrd, given.official)
        case "tracking":
            print(call("benchmarks.tracking", "compare", given.detections))
        case "tasks":
            tasks.compare(given.configs, on_cpu, given.compile)
        case "reranking":
            from benchmarks import reranking  # with NumPy, whose memory a child would inherit

            reranking.compare(scratch, given.torchreid)


def main() -> None:
    given = parse()
    print(hardware := call("benchmarks.throughput", "hardware"), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
        os.environ["XDG_CACHE_HOME"] = str(pathlib.Path(folder, "cache"))
        for part in given.parts:
            if (needed := PARTS[part]) and not getattr(given, needed):
                print(f"{part}: not measured; give --{needed}")
            else:
                measure(part, given, hardware, pathlib.Path(folder))


if __name__ == "__main__":
    main()
