"""Write one HTML file in which to watch the relations."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--predictions", required=True, metavar="FILE", help="the challenge's JSON, or the table"
    )
    parser.add_argument("--tracklets", metavar="PATH", help="the tracks that a table names")
    parser.add_argument("--size", type=options.size, metavar="WxH", help="of their frames")
    parser.add_argument("--out", required=True, metavar="FILE.html")
    options.add_annotations(parser, "to show hits, misses and diagnosis")
    parser.add_argument("--split", help="of --annotations")
    parser.add_argument(
        "--video", metavar="PATH", help="a video, its frames, or a folder of videos"
    )
    parser.add_argument("--fps", type=options.rate, help="where nothing else says (default: 30)")
    options.add_track_files(parser)


def run(given: Given) -> None:
    count = vrdjax.report(**given)
    print(f"wrote a report of {count} videos to {given['out']}")
