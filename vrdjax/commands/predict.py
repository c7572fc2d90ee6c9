"""Find relations, or run another task's model, and write them to a file."""

import argparse
import os

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given
from vrdjax.errors import InputError
from vrdjax.io.process import environment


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
    source.add_argument(
        "--video", metavar="PATH", help="a file, a folder of frames, or a folder of videos"
    )
    source.add_argument("--tracklets", metavar="PATH", help="a file, or a folder of them")
    source.add_argument("--data", metavar="RECORDS")
    source.add_argument("--split", help="of --data")
    options.add_annotations(parser, "for each video's size, length and rate")
    source.add_argument("--size", type=options.size, metavar="WxH", help="of every video")
    source.add_argument("--fps", type=options.rate, help="of frames or tracklets (default: 30)")
    parser.add_argument("--overlay", metavar="FILE.mp4", help="draw the relations on --video")
    parser.add_argument("--report", metavar="FILE.html", help="a page in which to watch them")
    parser.add_argument(
        "--tracks-out", metavar="FILE", help="save the tracks of --video: .json, .csv or .txt"
    )

    model = parser.add_argument_group("the model")
    model.add_argument("--model", action="append", help="an export; several are an ensemble")
    model.add_argument("--weights", type=float, nargs="+", metavar="W", help="of the models")
    options.add_flag(model, "--allow-code", "import the head or task that the export names")
    options.add_track_files(parser)
    options.add_front_end(parser)


def run(given: Given) -> None:
    from vrdjax.api.predict import write

    vrdjax.tune_process(reuse_memory="video" in given and "tracklets" not in given)
    of_model = options.taken(given, ("weights", "settings", "allow_code"))
    with environment(XLA_PYTHON_CLIENT_PREALLOCATE="false"):  # PyTorch's detectors share the GPU
        model, out = vrdjax.load(*given.pop("model", ()), **of_model), given.pop("out")
    if "video" in given and model.task != "action":
        _on_footage(model, out, given)
    else:
        source = options.taken(given, ("data", "split", "tracklets", "report"))
        written = write(model, out, given, clips=given.pop("video", None), **source)
        print(*written.highlights, f"wrote {written.contents} to {out}", sep="\n")


def _on_footage(model: "vrdjax.Model", out: str, given: Given) -> None:
    from vrdjax.io.media import each_video
    from vrdjax.tasks.relation.pipeline import SHOWN, headline

    of_tracks = options.taken(given, ["min_score"] if "tracklets" in given else [])
    given |= {"front_end": options.front_end(given), **of_tracks}
    path = given.pop("video")
    files = list(each_video(path).values())
    if len(files) > 1 or (os.path.isdir(path) and files[0].is_file()):
        written, damaged = vrdjax.predict_folder(path, out, model, **given)
        print(*written.highlights, f"wrote {written.contents} to {out}", sep="\n")
        if damaged:
            raise InputError(f"these videos could not be read: {', '.join(damaged)}")
    else:
        found = vrdjax.predict_video(path, out, model, **given)
        counts = f"{len(found.video.tracklets)} objects and {len(found.relations)} relations"
        print(*map(headline, found.relations[:SHOWN]), f"found {counts}; wrote {out}", sep="\n")
