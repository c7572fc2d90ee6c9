"""Turn a data set into records."""

import argparse

import vrdjax
from vrdjax.api.prepare import SOURCES
from vrdjax.commands import options
from vrdjax.commands.options import Given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", choices=SOURCES)
    parser.add_argument("--out", required=True, metavar="RECORDS", help="a new folder")
    options.add_annotations(parser, "the data set's folder, zip or file")
    parser.add_argument("--videos", metavar="DIR", help="for relations, detect and track in these")
    real = parser.add_argument_group("vidvrd and vidor")
    real.add_argument("--tracklets", metavar="PATH", help="a detector's, not the annotated tracks")
    real.add_argument("--max-tracklets", type=options.positive, metavar="N", help="a video's best")
    real.add_argument("--subset", choices=("base", "novel"), help="keep only these relations")
    real.add_argument("--glove", metavar="FILE", help="word vectors, as text or a zip")
    real.add_argument(
        "--annotated-tracks",
        action="store_true",
        default=None,
        help="with --videos: keep the annotated tracks, and add appearance features to them",
    )
    real.add_argument(
        "--num-processes", type=options.positive, metavar="N", help="that share --videos"
    )
    real.add_argument(
        "--process-id", type=options.natural, metavar="K", help="0 writes the records"
    )
    tables = parser.add_argument_group("tables, with --tracklets")
    tables.add_argument("--relations", metavar="FILE.csv", help="one's own labels")
    tables.add_argument("--size", type=options.size, metavar="WxH", help="of every video")
    tables.add_argument("--fps", type=options.rate, help="of every video (default: 30)")
    options.add_track_files(parser)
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
    generated = parser.add_argument_group("scenes, walks and vidor-shaped, which are generated")
    generated.add_argument("--count", type=options.positive, metavar="N", help="videos to train on")
    generated.add_argument(
        "--appearance-dim", type=options.natural, metavar="N", help="vidor-shaped only"
    )
    generated.add_argument("--seed", type=options.natural)


def run(given: Given) -> None:
    if "videos" in given and SOURCES[given["source"]] in ("vidvrd", "vidor"):
        vrdjax.tune_process()
        given["front_end"] = options.front_end(given)
        of_tracks = given["front_end"].tracker.changes()  # which then hold for whole tracks too
        given |= options.taken(of_tracks, ("min_score", "min_detections"))
    sizes = vrdjax.prepare(**options.with_annotations(given))
    counts = ", ".join(f"{count} {split}" for split, count in sizes.items())
    print(
        f"wrote {given['out']}: {counts}"
        if sizes
        else "did this share; process 0 writes the records"
    )
