"""Make a model that stands alone from a run's checkpoint."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given, positive


def step(text: str) -> int | str:
    return text if text == "best" else positive(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workdir", required=True, metavar="RUN")
    parser.add_argument("--out", required=True, metavar="MODEL", help="a new folder")
    parser.add_argument("--step", type=step, metavar="N|best", help="default: the latest")
    parser.add_argument(
        "--stablehlo", action="store_true", default=None, help="add the serialized function"
    )
    options.add_flag(parser, "--allow-code", "import the head or task that the run names")


def run(given: Given) -> None:
    chosen = vrdjax.export(**given)
    print(f"wrote step {chosen} to {given['out']}")
