"""Train or resume, then score and export. The same as `python -m vrdjax.main`."""

import argparse
import contextlib

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given
from vrdjax.commands.tables import print_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", required=True, help="a file, or a name such as vidvrd")
    parser.add_argument("--workdir", required=True, metavar="RUN")
    parser.epilog = (
        "Override any setting with --config.NAME=VALUE, as in --config.data.dir=RECORDS."
    )
    hosts = parser.add_argument_group("several hosts")
    hosts.add_argument(
        "--distributed", action="store_true", default=None, help="on a Cloud TPU pod or in Slurm"
    )
    hosts.add_argument("--coordinator", metavar="HOST:PORT", help="of process 0, anywhere else")
    hosts.add_argument("--num-processes", type=int, metavar="N")
    hosts.add_argument("--process-id", type=int, metavar="K")


def run(given: Given) -> None:
    from vrdjax.training import distributed

    config = vrdjax.load_config(given["config"])
    hosts = options.taken(given, ("coordinator", "num_processes", "process_id"))
    is_cluster = "distributed" in given or hosts
    with distributed.cluster(**hosts) if is_cluster else contextlib.nullcontext():
        vrdjax.tune_process()
        scores = vrdjax.train(config, given["workdir"], given.get("settings"))
        if distributed.is_leader():
            if scores:
                print_scores({"overall": scores})
            print(f"the model is in {given['workdir']}/export")
