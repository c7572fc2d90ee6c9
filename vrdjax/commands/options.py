"""Options that several commands share."""

import argparse
from collections.abc import Sequence
from typing import Any

from vrdjax.errors import InputError


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def positive(text: str) -> int:
    return natural(str(int(text) - 1)) + 1


def size(text: str) -> tuple[int, int]:
    width, height = text.lower().split("x")
    return positive(width), positive(height)


def rate(text: str) -> float:
    if not 0 < float(text) <= 1000:
        raise ValueError
    return float(text)


def chosen(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that were given."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def add_tracklet_forms(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what a tracklet file may not say")
    group.add_argument(
        "--class", dest="category", metavar="NAME", help="of every box in a text file"
    )
    group.add_argument("--npy-classes", choices=("vidvrd", "vidor", "pku"), help="their order")


def add_front_end(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("detecting and tracking")
    group.add_argument("--detector", metavar="NAME", help="default: facebook/detr-resnet-50")
    group.add_argument("--every", type=positive, metavar="K", help="detect on every K-th frame")
    group.add_argument("--short-side", type=positive, metavar="PIXELS", help="of the frames")
    group.add_argument("--min-score", type=float, metavar="S", help="of a detection")
    group.add_argument("--min-start-score", type=float, metavar="S", help="to start a track")
    group.add_argument("--max-age", type=positive, metavar="FRAMES", help="of an unseen track")
    group.add_argument(
        "--max-cosine-distance", type=float, metavar="D", help="of a like appearance"
    )


def front_end(arguments: argparse.Namespace) -> Any:
    from vrdjax.frontend.pipeline import FrontEnd, TrackerSettings

    names = "min_score", "min_start_score", "max_age", "max_cosine_distance"
    tracker = TrackerSettings(**chosen(arguments, *names))
    return FrontEnd(tracker=tracker, **chosen(arguments, "detector", "every", "short_side"))


def overrides(words: Sequence[str]) -> dict[str, str]:
    settings, rest = {}, iter(words)
    for word in rest:
        flag, has_value, text = word.partition("=")
        value = text if has_value else next(rest, None)
        if not flag.startswith("--config.") or value is None:
            raise InputError(f"{word} is not an option; a setting is --config.NAME=VALUE")
        settings[flag.removeprefix("--config.")] = value
    return settings
