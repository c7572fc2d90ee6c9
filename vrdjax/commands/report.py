"""Write one HTML file in which to watch the relations."""

import argparse

import vrdjax
from vrdjax.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--predictions", required=True, metavar="FILE")
    parser.add_argument("--out", required=True, metavar="FILE.html")
    parser.add_argument("--annotations", metavar="PATH", help="to show hits, misses and diagnosis")
    parser.add_argument("--split", help="of --annotations")
    parser.add_argument(
        "--video", metavar="PATH", help="a video, its frames, or a folder of videos"
    )
    parser.add_argument("--fps", type=options.rate, help="where nothing else says (default: 30)")


def run(arguments: argparse.Namespace) -> None:
    more = options.chosen(arguments, "annotations", "split", "video", "fps")
    count = vrdjax.report(arguments.predictions, arguments.out, **more)
    print(f"wrote a report of {count} videos to {arguments.out}")
