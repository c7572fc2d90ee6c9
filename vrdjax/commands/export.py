"""Make a model that stands alone from a run's checkpoint."""

import argparse

import vrdjax
from vrdjax.commands.options import positive


def step(text: str) -> int | str:
    return text if text == "best" else positive(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", required=True, metavar="RUN")
    parser.add_argument("--out", required=True, metavar="MODEL", help="a new folder")
    parser.add_argument("--step", type=step, metavar="N|best", help="default: the latest")
    parser.add_argument("--stablehlo", action="store_true", help="add the serialized function")


def run(arguments: argparse.Namespace) -> None:
    chosen = vrdjax.export(arguments.workdir, arguments.out, arguments.step, arguments.stablehlo)
    print(f"wrote step {chosen} to {arguments.out}")
