"""Data sets to records."""

import importlib
import os

from vrdjax.errors import InputError

# Each source's module of `data_prep`.
SOURCES = {
    "vidvrd": "vidvrd",
    "vidor": "vidor",
    "tables": "tables",
    "vrd": "vrd",
    "vcoco": "vcoco",
    "walks": "walks",
    "scenes": "scenes",
    "vidor-shaped": "vidor_shaped",
    "reid": "reid",
    "video-folders": "video_folders",
    "uav-human-video": "video_folders",
    "nucla": "skeletons",
    "ntu": "skeletons",
    "uav-human-skeleton": "skeletons",
    "mmaction2": "skeletons",
    "trafficqa": "questions",
    "nextqa": "questions",
}


def prepare(source: str, out: str | os.PathLike[str], **options: object) -> dict[str, int]:
    """Write records to the new folder `out`, and return the size of each split.

    `options` are those of `prepare` in the source's module of `data_prep`.
    """
    from vrdjax.io.arguments import call_with  # the command's help needs no NumPy

    if not isinstance(source, str) or source not in SOURCES:
        raise InputError(f"no data set {source!r}; choose from {', '.join(SOURCES)}")
    function = importlib.import_module(f"vrdjax.data_prep.{SOURCES[source]}").prepare
    sizes: dict[str, int] = call_with(function, f"with prepare {source}", options | {"out": out})
    return sizes
