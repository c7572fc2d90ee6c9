"""Score predictions exactly as the challenge does."""

import argparse

from vrdjax.commands.tables import print_comparison, print_diagnosis, print_scores, print_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--annotations", required=True, metavar="DIR_OR_ZIP")
    parser.add_argument("--split", required=True, help="a name, or a part such as 'test[::2]'")
    parser.add_argument("--predictions", required=True, metavar="FILE")
    parser.add_argument(
        "--task",
        default="relation",
        help="relation (default), object, frame, action, reid, skeleton or qa",
    )
    parser.add_argument("--protocol", metavar="NAME", help="as it was given to prepare")
    parser.add_argument("--only-predicted", action="store_true", help="count only videos in FILE")
    parser.add_argument("--videos", metavar="ID_LIST", help="count only the ids in this text file")
    parser.add_argument("--json", metavar="FILE", help="write the scores here too")
    parser.add_argument("--diagnose", action="store_true", help="say where the score goes")
    parser.add_argument("--tracklets", metavar="PATH", help="for the diagnosis's recall ceiling")
    parser.add_argument("--compare", metavar="FILE", help="other predictions, to test against")


def run(arguments: argparse.Namespace) -> None:
    from vrdjax.io.files import require_not_input
    from vrdjax.io.json_files import write_json
    from vrdjax.tasks.relation.evaluate import evaluate, read_video_ids

    if arguments.json:
        inputs = (
            arguments.predictions,
            arguments.annotations,
            arguments.tracklets,
            arguments.compare,
        )
        require_not_input(arguments.json, *inputs, arguments.videos)
    scores = evaluate(
        arguments.annotations,
        arguments.split,
        arguments.predictions,
        arguments.task,
        arguments.only_predicted,
        read_video_ids(arguments.videos) if arguments.videos else None,
        diagnose=arguments.diagnose or bool(arguments.tracklets),
        tracklets=arguments.tracklets,
        compare=arguments.compare,
        protocol=arguments.protocol,
    )
    print_scores({"overall": scores})
    if "AP" in scores:
        print_table({name: {"AP": value} for name, value in scores["AP"].items()}, "class")
    if "by_type" in scores:
        print()
        print_table(scores["by_type"], "type")
    if "diagnosis" in scores:
        print_diagnosis(scores["diagnosis"])
    if "comparison" in scores:
        print_comparison(scores["comparison"], arguments.compare)
    if arguments.json:
        write_json(arguments.json, scores)
