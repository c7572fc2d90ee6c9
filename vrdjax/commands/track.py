"""Link detections, or the objects in a video, into tracklets with deepSORT."""

import argparse

import vrdjax
from vrdjax.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--detections", metavar="FILE", help="MOTChallenge, CSV or COCO results")
    parser.add_argument("--video", metavar="PATH", help="a file, or a folder of frames")
    parser.add_argument("--out", required=True, metavar="FILE", help=".txt for MOT, or .json")
    parser.add_argument("--class", dest="category", metavar="NAME", help="of every detection")
    parser.add_argument("--reid", metavar="MODEL", help="recognise objects in --video by this")
    options.add_front_end(parser)


def run(arguments: argparse.Namespace) -> None:
    sources = options.chosen(arguments, "detections", "video", "category", "reid")
    found = vrdjax.track(arguments.out, front_end=options.front_end(arguments), **sources)
    print(f"wrote {sum(map(len, found.values()))} tracklets to {arguments.out}")
