"""`python -m benchmarks [model] [commands] [tracking] [tasks] [reranking]`"""

import argparse
import os
import pathlib
import tempfile

from benchmarks import commands, model, tasks
from benchmarks.processes import call

PARTS = ("model", "commands", "tracking", "tasks", "reranking")


def main() -> None:
    def path(text: str) -> pathlib.Path:
        return pathlib.Path(text).absolute()

    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--count", type=int, help="videos (default: 7,000; on a CPU, 48)")
    parser.add_argument("--batch-sizes", type=int, nargs="+", help="default: 4 32; on a CPU, 4")
    parser.add_argument("--compile", action="store_true", help="also try torch.compile")
    parser.add_argument("--vidvrd", type=path, metavar="ZIP", help="for `commands`")
    parser.add_argument("--official", type=path, metavar="DIR", help="xdshang/VidVRD-helper")
    parser.add_argument("--detections", type=path, metavar="FILE", help="MOT, for `tracking`")
    parser.add_argument(
        "--torchreid", type=path, metavar="DIR", help="its checkout, for `reranking`"
    )
    parser.add_argument(
        "--configs", nargs="+", default=tasks.CONFIGS, choices=tasks.CONFIGS, help="for `tasks`"
    )
    arguments = parser.parse_args()

    hardware = call("benchmarks.throughput", "hardware")
    on_cpu = hardware.startswith("cpu")
    print(hardware)
    with tempfile.TemporaryDirectory() as folder:
        scratch = pathlib.Path(folder)
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        if "model" in arguments.parts:
            count = arguments.count or (48 if on_cpu else 7000)
            batch_sizes = arguments.batch_sizes or ([4] if on_cpu else [4, 32])
            model.compare(scratch, count, batch_sizes, 2, arguments.compile)
        if "commands" in arguments.parts and arguments.vidvrd:
            commands.survey(scratch, arguments.vidvrd, arguments.official)
        elif "commands" in arguments.parts:
            print("commands: not measured; give --vidvrd ZIP")
        if "tracking" in arguments.parts and arguments.detections:
            print(call("benchmarks.tracking", "compare", arguments.detections))
        elif "tracking" in arguments.parts:
            print("tracking: not measured; give --detections FILE")
        if "tasks" in arguments.parts:
            tasks.compare(arguments.configs, on_cpu)
        if "reranking" in arguments.parts and arguments.torchreid:
            from benchmarks import reranking  # with NumPy, whose memory a child would inherit

            reranking.compare(scratch, arguments.torchreid)
        elif "reranking" in arguments.parts:
            print("reranking: not measured; give --torchreid DIR")


if __name__ == "__main__":
    main()
