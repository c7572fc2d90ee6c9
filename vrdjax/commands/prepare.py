"""Turn a data set into records."""

import argparse

import vrdjax
from vrdjax.api.prepare import SOURCES
from vrdjax.commands.options import natural, positive

OPTIONS = ("annotations", "tracklets", "glove", "count", "appearance_dim", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", choices=SOURCES)
    parser.add_argument("--out", required=True, metavar="RECORDS", help="a new folder")
    real = parser.add_argument_group("vidvrd and vidor")
    real.add_argument("--annotations", metavar="DIR_OR_ZIP")
    real.add_argument("--tracklets", metavar="PATH", help="a detector's, not the annotated tracks")
    real.add_argument("--glove", metavar="FILE", help="word vectors, as text or a zip")
    generated = parser.add_argument_group("scenes and vidor-shaped, which are generated")
    generated.add_argument("--count", type=positive, metavar="N", help="videos to train on")
    generated.add_argument("--appearance-dim", type=natural, metavar="N", help="vidor-shaped only")
    generated.add_argument("--seed", type=natural)


def run(arguments: argparse.Namespace) -> None:
    options = {name: value for name in OPTIONS if (value := getattr(arguments, name)) is not None}
    sizes = vrdjax.prepare(arguments.source, arguments.out, **options)
    print(f"wrote {arguments.out}: " + ", ".join(f"{n} {split}" for split, n in sizes.items()))
