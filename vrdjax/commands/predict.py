"""Find relations, and write them in the challenge's submission format."""

import argparse

import vrdjax
from vrdjax.commands.options import size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="an export (default: vidvrd-boxes); several make an ensemble",
    )
    parser.add_argument("--out", required=True, metavar="FILE")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", metavar="RECORDS")
    source.add_argument("--tracklets", metavar="PATH")
    parser.add_argument("--split", help="of --data")
    parser.add_argument("--annotations", metavar="PATH", help="for each video's size and length")
    parser.add_argument("--size", type=size, metavar="WxH", help="of every video, in pixels")


def run(arguments: argparse.Namespace) -> None:
    names = ("data", "split", "tracklets", "annotations", "size")
    options = {name: getattr(arguments, name) for name in names}
    count = vrdjax.predict(arguments.model, arguments.out, **options)
    print(f"wrote the relations of {count} videos to {arguments.out}")
