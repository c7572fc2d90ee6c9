"""Train or resume, then score and export. The same as `python -m vrdjax.main`."""

import argparse
import contextlib

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.tables import print_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", required=True, help="a file, or a name such as vidvrd")
    parser.add_argument("--workdir", required=True, metavar="RUN")
    parser.epilog = (
        "Override any setting with --config.NAME=VALUE, as in --config.data.dir=RECORDS."
    )
    hosts = parser.add_argument_group("several hosts")
    hosts.add_argument("--distributed", action="store_true", help="on a Cloud TPU pod or in Slurm")
    hosts.add_argument("--coordinator", metavar="HOST:PORT", help="of process 0, anywhere else")
    hosts.add_argument("--num-processes", type=int, metavar="N")
    hosts.add_argument("--process-id", type=int, metavar="K")


def run(arguments: argparse.Namespace) -> None:
    from vrdjax.training import distributed

    config = vrdjax.load_config(arguments.config, options.overrides(arguments.overrides))
    hosts = arguments.coordinator, arguments.num_processes, arguments.process_id
    is_cluster = arguments.distributed or hosts != (None, None, None)
    with distributed.cluster(*hosts) if is_cluster else contextlib.nullcontext():
        scores = vrdjax.train(config, arguments.workdir)
        if distributed.is_leader():
            if scores:
                print_scores({"overall": scores})
            print(f"the model is in {arguments.workdir}/export")
