"""Score predictions exactly as the challenge does."""

import argparse

from vrdjax.commands.options import print_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--annotations", required=True, metavar="DIR_OR_ZIP")
    parser.add_argument("--split", required=True, help="a name, or a part such as 'test[::2]'")
    parser.add_argument("--predictions", required=True, metavar="FILE")
    parser.add_argument("--task", default="relation", help="relation (default), object or action")
    parser.add_argument("--only-predicted", action="store_true", help="count only videos in FILE")
    parser.add_argument("--videos", metavar="ID_LIST", help="count only the ids in this text file")
    parser.add_argument("--json", metavar="FILE", help="write the scores here too")


def run(arguments: argparse.Namespace) -> None:
    from vrdjax.api.evaluate import evaluate, read_video_ids
    from vrdjax.data.json_files import write_json
    from vrdjax.files import require_not_input

    if arguments.json:
        require_not_input(arguments.json, arguments.predictions, arguments.annotations)
    scores = evaluate(
        arguments.annotations,
        arguments.split,
        arguments.predictions,
        arguments.task,
        arguments.only_predicted,
        read_video_ids(arguments.videos) if arguments.videos else None,
    )
    print_scores({"overall": scores})
    if arguments.json:
        write_json(arguments.json, scores)
