"""Train, export, predict and score on generated scenes."""

import argparse

import vrdjax
from vrdjax.commands.options import Given, positive
from vrdjax.commands.tables import print_scores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help="a new folder (default: the next runs/demo-N)")
    parser.add_argument("--steps", type=positive, metavar="N")


def run(given: Given) -> None:
    from vrdjax.api.demo import demo

    vrdjax.tune_process()
    result = demo(**given)
    for video, relations in result.examples:
        print(f"\n{video.id}, which the model has never seen:")
        for relation, is_true in relations:
            print(f"  {'right' if is_true else 'wrong'}  {relation}")
    print()
    print_scores(result.scores)
    print(
        f"\nOpen {result.folder}/report.html to watch them. The model and its data are beside it."
    )
