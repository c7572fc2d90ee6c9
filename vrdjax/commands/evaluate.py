"""Score predictions exactly as the challenge does."""

import argparse

import vrdjax
from vrdjax.commands import options
from vrdjax.commands.options import Given
from vrdjax.commands.tables import print_comparison, print_diagnosis, print_scores, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_annotations(parser, "a folder or zip, or one for each split", required=True)
    parser.add_argument("--split", required=True, help="a name, or a part such as 'test[::2]'")
    parser.add_argument("--predictions", required=True, metavar="FILE")
    parser.add_argument(
        "--task",
        help="relation (default), object, frame, action, reid, skeleton or qa",
    )
    parser.add_argument("--protocol", metavar="NAME", help="as it was given to prepare")
    parser.add_argument(
        "--only-predicted", action="store_true", default=None, help="count only videos in FILE"
    )
    parser.add_argument("--videos", metavar="ID_LIST", help="count only the ids in this text file")
    parser.add_argument("--json", metavar="FILE", help="write the scores here too")
    parser.add_argument(
        "--diagnose", action="store_true", default=None, help="say where the score goes"
    )
    parser.add_argument("--tracklets", metavar="PATH", help="for the diagnosis's recall ceiling")
    parser.add_argument("--compare", metavar="FILE", help="other predictions, to test against")
    parser.add_argument(
        "--subset", choices=("base", "novel"), help="of the relations, on both sides"
    )
    options.add_class_names(parser)


def run(given: Given) -> None:
    from vrdjax.io.files import require_not_input
    from vrdjax.io.json_files import write_json
    from vrdjax.io.text import read_ids

    out = given.pop("json", None)
    files = "predictions", "tracklets", "class_names", "compare", "videos"
    require_not_input(out, *given["annotations"], *map(given.get, files))
    if "videos" in given:
        given["videos"] = read_ids(given["videos"])
    scores = vrdjax.evaluate(**options.with_annotations(given))
    print_scores({"overall": scores})
    if "AP" in scores:
        print_table({name: {"AP": value} for name, value in scores["AP"].items()}, "class")
    for kind in ("group", "type"):
        if f"by_{kind}" in scores:
            print()
            print_table(scores[f"by_{kind}"], kind)
    if "diagnosis" in scores:
        print_diagnosis(scores["diagnosis"])
    if "comparison" in scores:
        print_comparison(scores["comparison"], given["compare"])
    if out:
        write_json(out, scores)
