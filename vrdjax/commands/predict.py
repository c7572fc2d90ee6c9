"""Find relations, or run another task's model, and write them to a file."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Change a test-time setting as in --config.inference.NAME=VALUE."
    parser.add_argument(
        "--out",
        required=True,
        metavar="FILE",
        help=".csv or .jsonl for the relation table; .json for the challenge's submission",
    )
    parser.add_argument("--threshold", type=float, metavar="P", help="default: the model's own")
    parser.add_argument("--predicates", metavar="A,B", help="only these")

    source = parser.add_argument_group("the input")
    source.add_argument("--video", metavar="PATH", help="a file, or a folder of frames")
    source.add_argument("--tracklets", metavar="PATH", help="a file, or a folder of them")
    source.add_argument("--data", metavar="RECORDS")
    source.add_argument("--split", help="of --data")
    options.add_annotations(parser, "for each video's size, length and rate")
    source.add_argument("--size", type=options.size, metavar="WxH", help="of every video")
    source.add_argument("--fps", type=options.rate, help="of frames or tracklets (default: 30)")
    parser.add_argument("--overlay", metavar="FILE.mp4", help="draw the relations on --video")

    model = parser.add_argument_group("the model")
    model.add_argument("--model", action="append", help="an export; several are an ensemble")
    model.add_argument("--weights", type=float, nargs="+", metavar="W", help="of the models")
    options.add_flag(model, "--allow-code", "import the head or task that the export names")
    options.add_track_files(parser)
    options.add_front_end(parser)


def run(given: Given) -> None:
    from vrdjax.api.predict import write
    from vrdjax.tasks.relation.pipeline import SHOWN, headline

    vrdjax.tune_process(reuse_memory=False)
    of_model = options.taken(given, ("weights", "settings", "allow_code"))
    model, out = vrdjax.load(*given.pop("model", ()), **of_model), given.pop("out")
    if "video" in given and model.task != "action":
        front_end = options.front_end(given)
        found = vrdjax.predict_video(out=out, model=model, front_end=front_end, **given)
        print(*map(headline, found.relations[:SHOWN]), sep="\n")
        print(
            f"found {len(found.video.tracklets)} objects and {len(found.relations)} relations; "
            f"wrote {out}"
        )
    else:
        source = options.taken(given, ("data", "split", "tracklets"))
        written = write(model, out, given, clips=given.pop("video", None), **source)
        print(*written.highlights, f"wrote {written.contents} to {out}", sep="\n")
