"""Options that several commands share.

A command's `run` gets the options that were given, and hands every one on to the library, which
acts on it or refuses it.
"""

import argparse
import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import vrdjax
from vrdjax.errors import InputError

if TYPE_CHECKING:
    from vrdjax.frontend.pipeline import FrontEnd

Given: TypeAlias = dict[str, Any]


class Once(argparse.Action):
    """Of an option given twice, the first would do nothing."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) not in (None, values):
            parser.error(f"{option_string} is given twice")
        setattr(namespace, self.dest, values)


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def size(text: str) -> tuple[int, int]:
    width, height = text.lower().split("x")
    return positive(width), positive(height)


def rate(text: str) -> float:
    if not 0 < float(text) <= 1000:
        raise ValueError
    return float(text)


def seconds(text: str) -> float:
    if not 0 <= float(text) <= math.inf:
        raise ValueError
    return float(text)


def taken(given: Given, names: Iterable[str]) -> Given:
    """Remove and return those of these options that were given."""
    return {name: given.pop(name) for name in names if name in given}


def add_flag(parser: argparse._ActionsContainer, name: str, help: str) -> None:
    parser.add_argument(name, action="store_true", default=None, help=help)


def add_annotations(parser: argparse.ArgumentParser, help: str, required: bool = False) -> None:
    parser.add_argument(
        "--annotations", action="extend", nargs="+", required=required, metavar="PATH", help=help
    )


def with_annotations(given: Given) -> Given:
    """One path is given as itself, since only relations may have a zip for each split."""
    paths = given.get("annotations", ())
    return given | {"annotations": paths[0]} if len(paths) == 1 else given


def add_track_files(parser: argparse.ArgumentParser, are_tracks: bool = True) -> None:
    group = parser.add_argument_group("what a file of tracks or detections may not say")
    group.add_argument("--class", dest="category", metavar="NAME", help="of every box")
    add_class_names(group)
    if are_tracks:
        group.add_argument("--npy-classes", choices=("vidvrd", "vidor", "pku"), help="their order")
        group.add_argument(
            "--max-gap", type=seconds, metavar="SECONDS", help="that is filled in a track (2)"
        )


def add_class_names(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--class-names",
        metavar="NAMES",
        help="of class numbers: coco80, coco91, mot17, a file with a name a line, or a data.yaml",
    )
    parser.add_argument("--scores", choices=("percent", "logit"), help="if not from 0 to 1")


def add_front_end(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("detecting and tracking")
    group.add_argument("--detector", metavar="NAME", help="default: facebook/detr-resnet-50")
    group.add_argument("--rate", type=rate, metavar="N", help="detections a second, at most (3)")
    group.add_argument("--every", type=positive, metavar="K", help="instead, on every K-th frame")
    group.add_argument("--short-side", type=positive, metavar="PIXELS", help="of the frames")
    group.add_argument(
        "--min-score", type=float, metavar="S", help="of a detection; with --tracklets, of a track"
    )
    group.add_argument("--min-start-score", type=float, metavar="S", help="to start a track")
    group.add_argument("--min-detections", type=positive, metavar="N", help="in a track")
    group.add_argument("--max-age", type=positive, metavar="FRAMES", help="of an unseen track")
    group.add_argument(
        "--max-cosine-distance", type=float, metavar="D", help="of a like appearance"
    )


def front_end(given: Given) -> "FrontEnd":
    """From those of its options that were given, which are removed."""
    tracker, whole = (
        taken(given, (field.name for field in dataclasses.fields(kind)))
        for kind in (vrdjax.TrackerSettings, vrdjax.FrontEnd)
    )
    return vrdjax.FrontEnd(tracker=vrdjax.TrackerSettings(**tracker), **whole)


def overrides(words: Sequence[str]) -> dict[str, str]:
    settings, rest = {}, iter(words)
    for word in rest:
        flag, has_value, text = word.partition("=")
        value = text if has_value else next(rest, None)
        if not flag.startswith("--config.") or value is None:
            raise InputError(f"{word} is not an option; a setting is --config.NAME=VALUE")
        settings[flag.removeprefix("--config.")] = value
    return settings
