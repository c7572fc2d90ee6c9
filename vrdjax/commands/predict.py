"""Find relations, and write them in the challenge's submission format."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.errors import InputError

SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="default: vidvrd-boxes; several are an ensemble",
    )
    parser.add_argument("--out", required=True, metavar="FILE")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--video", metavar="PATH", help="a file, or a folder of frames")
    source.add_argument("--tracklets", metavar="PATH", help="a file, or a folder of them")
    source.add_argument("--data", metavar="RECORDS")
    parser.add_argument("--split", help="of --data")
    parser.add_argument("--annotations", metavar="PATH", help="for each video's size and length")
    parser.add_argument("--size", type=options.size, metavar="WxH", help="of every video")
    parser.add_argument("--fps", type=options.rate, help="of frames or tracklets (default: 30)")
    parser.add_argument("--overlay", metavar="FILE.mp4", help="draw the relations on --video")
    options.add_tracklet_forms(parser)
    options.add_front_end(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.video is not None:
        _run_on_video(arguments)
        return
    if arguments.overlay:
        raise InputError("--overlay needs --video")
    names = "data", "split", "tracklets", "annotations", "size", "fps", "category", "npy_classes"
    count = vrdjax.predict(arguments.model, arguments.out, **options.chosen(arguments, *names))
    print(f"wrote the relations of {count} videos to {arguments.out}")


def _run_on_video(arguments: argparse.Namespace) -> None:
    found = vrdjax.predict_video(
        arguments.video,
        arguments.out,
        arguments.model,
        front_end=options.front_end(arguments),
        **options.chosen(arguments, "fps", "overlay"),
    )
    for each in found.relations[:SHOWN]:
        begin, end = found.seconds(each.begin), found.seconds(each.end)
        print(f"{each.score:.2f}  {begin:6.1f} to {end:6.1f} s  {each.sentence}")
    print(
        f"found {len(found.video.tracklets)} objects and {len(found.relations)} relations; "
        f"wrote {arguments.out}"
    )
