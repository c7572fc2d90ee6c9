"""Link detections, or the objects in a video, into tracklets with deepSORT."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--detections", metavar="PATH", help="MOTChallenge, CSV, COCO results or YOLO"
    )
    parser.add_argument("--video", metavar="PATH", help="a file, or a folder of frames")
    parser.add_argument("--out", required=True, metavar="FILE", help=".txt for MOT, .csv or .json")
    parser.add_argument(
        "--size", type=options.size, metavar="WxH", help="of the detections' frames"
    )
    parser.add_argument("--reid", metavar="MODEL", help="recognise objects in --video by this")
    options.add_track_files(parser, are_tracks=False)
    options.add_front_end(parser)


def run(given: Given) -> None:
    if "video" in given:
        vrdjax.tune_process()
    front_end = options.front_end(given)
    found = vrdjax.track(front_end=front_end, **given)
    print(f"wrote {sum(map(len, found.values()))} tracklets to {given['out']}")
