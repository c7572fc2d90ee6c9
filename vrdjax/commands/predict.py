"""Find relations, or run another task's model, and write the challenge's submission format."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.errors import InputError

SHOWN = 10
WRITTEN = {
    "relation": "the relations of {} videos",
    "action": "the actions of {} clips",
    "skeleton": "the actions of {} sequences",
    "reid": "the rankings of {} queries",
    "qa": "the answers to {} questions",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        help="default: vidvrd-boxes; several are an ensemble",
    )
    parser.add_argument(
        "--weights", type=float, nargs="+", default=(), metavar="W", help="of the models, in order"
    )
    parser.epilog = "Change a test-time setting as in --config.inference.NAME=VALUE."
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
    from vrdjax.io.files import require_not_input

    require_not_input(arguments.out, arguments.tracklets, arguments.video)  # before a slow load
    settings = options.overrides(arguments.overrides)
    model = vrdjax.load(*arguments.model, weights=arguments.weights, settings=settings)
    if arguments.video is not None and model.task != "action":
        _run_on_video(arguments, model)
        return
    if arguments.overlay:
        raise InputError("--overlay needs --video, and a model of relations")
    names = "data", "split", "tracklets", "annotations", "size", "fps", "category", "npy_classes"
    count = vrdjax.predict(
        model, arguments.out, clips=arguments.video, **options.chosen(arguments, *names)
    )
    print(f"wrote {WRITTEN[model.task].format(count)} to {arguments.out}")


def _run_on_video(arguments: argparse.Namespace, model: "vrdjax.Model") -> None:
    found = vrdjax.predict_video(
        arguments.video,
        arguments.out,
        model,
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
