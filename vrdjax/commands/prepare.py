"""Turn a data set into records."""

import argparse

import vrdjax
from vrdjax.api.prepare import SOURCES
from vrdjax.commands import options

OPTIONS = (
    "annotations",
    "tracklets",
    "category",
    "npy_classes",
    "videos",
    "annotated_tracks",
    "glove",
    "count",
    "appearance_dim",
    "seed",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", choices=SOURCES)
    parser.add_argument("--out", required=True, metavar="RECORDS", help="a new folder")
    real = parser.add_argument_group("vidvrd and vidor")
    real.add_argument("--annotations", metavar="DIR_OR_ZIP")
    real.add_argument("--tracklets", metavar="PATH", help="a detector's, not the annotated tracks")
    real.add_argument("--glove", metavar="FILE", help="word vectors, as text or a zip")
    real.add_argument("--videos", metavar="DIR", help="detect and track in these; it resumes")
    real.add_argument(
        "--annotated-tracks",
        action="store_true",
        default=None,
        help="with --videos: keep the annotated tracks, and add appearance features to them",
    )
    options.add_tracklet_forms(parser)
    options.add_front_end(parser)
    generated = parser.add_argument_group("scenes and vidor-shaped, which are generated")
    generated.add_argument("--count", type=options.positive, metavar="N", help="videos to train on")
    generated.add_argument(
        "--appearance-dim", type=options.natural, metavar="N", help="vidor-shaped only"
    )
    generated.add_argument("--seed", type=options.natural)


def run(arguments: argparse.Namespace) -> None:
    given = options.chosen(arguments, *OPTIONS)
    if arguments.videos:
        given["front_end"] = options.front_end(arguments)
    sizes = vrdjax.prepare(arguments.source, arguments.out, **given)
    print(f"wrote {arguments.out}: " + ", ".join(f"{n} {split}" for split, n in sizes.items()))
