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
    "protocol",
    "graph",
    "features",
    "frames",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", choices=SOURCES)
    parser.add_argument("--out", required=True, metavar="RECORDS", help="a new folder")
    parser.add_argument("--annotations", metavar="PATH", help="the data set's folder, zip or file")
    parser.add_argument("--videos", metavar="DIR", help="for relations, detect and track in these")
    real = parser.add_argument_group("vidvrd and vidor")
    real.add_argument("--tracklets", metavar="PATH", help="a detector's, not the annotated tracks")
    real.add_argument("--glove", metavar="FILE", help="word vectors, as text or a zip")
    real.add_argument(
        "--annotated-tracks",
        action="store_true",
        default=None,
        help="with --videos: keep the annotated tracks, and add appearance features to them",
    )
    options.add_tracklet_forms(parser)
    options.add_front_end(parser)
    other = parser.add_argument_group("actions, skeletons and questions")
    other.add_argument("--protocol", metavar="NAME", help="of the split, such as v1, v2 or xsub")
    other.add_argument(
        "--graph", metavar="NAME_OR_FILE", help="coco, kinect, ntu, or a list of bones"
    )
    other.add_argument("--features", metavar="DIR", help="VIDEO.npy files, in place of --videos")
    other.add_argument(
        "--frames", type=options.positive, metavar="N", help="kept for questions (32)"
    )
    generated = parser.add_argument_group("scenes and vidor-shaped, which are generated")
    generated.add_argument("--count", type=options.positive, metavar="N", help="videos to train on")
    generated.add_argument(
        "--appearance-dim", type=options.natural, metavar="N", help="vidor-shaped only"
    )
    generated.add_argument("--seed", type=options.natural)


def run(arguments: argparse.Namespace) -> None:
    given = options.chosen(arguments, *OPTIONS)
    if arguments.source not in ("vidvrd", "vidor"):
        given |= options.chosen(arguments, "short_side")
    elif arguments.videos:
        given["front_end"] = options.front_end(arguments)
    sizes = vrdjax.prepare(arguments.source, arguments.out, **given)
    print(f"wrote {arguments.out}: " + ", ".join(f"{n} {split}" for split, n in sizes.items()))
