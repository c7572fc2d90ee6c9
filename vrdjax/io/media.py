"""Finding videos and images on disk, and reading an image."""

import os
import pathlib
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import Image, ImageOps

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike, files_below

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
VIDEO_SUFFIXES = (
    ".mp4",
    ".m4v",
    ".mov",
    ".avi",
    ".mkv",
    ".webm",
    ".mpg",
    ".mpeg",
    ".flv",
    ".wmv",
    ".ts",
    ".mts",
    ".m2ts",
    ".3gp",
    ".ogv",
)


def is_image(file: pathlib.PurePath) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES and file.name[0] != "."


def read_image(file: PathLike | IO[bytes]) -> Image.Image:
    """Upright, and in 8-bit RGB."""
    try:
        with Image.open(file) as stored:
            image = ImageOps.exif_transpose(stored)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"not a whole image ({error})") from None
    if image.mode in ("I", "F"):
        raise InputError("its pixels are 32-bit numbers of unknown range; save it with 8 or 16")
    if image.mode.startswith("I;16"):  # Pillow would clip these at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGB")


def videos_below(folder: PathLike) -> Iterator[pathlib.Path]:
    """Each video file, and each folder of images, at or below `folder`."""
    root = pathlib.Path(folder).expanduser().resolve(strict=True)
    if root.is_file():
        yield root
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        files = [pathlib.Path(parent, name) for name in sorted(names) if name[0] != "."]
        videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        yield from videos
        if not videos and any(map(is_image, files)):
            yield pathlib.Path(parent)


def video_id(video: pathlib.Path) -> str:
    """A folder of frames may be named after its video file, suffix and all."""
    return video.stem if video.is_file() or video.suffix.lower() in VIDEO_SUFFIXES else video.name


def find_videos(folder: PathLike) -> dict[str, pathlib.Path]:
    """By id. A video file is preferred to a folder of its frames."""
    return {video_id(each): each for each in sorted(videos_below(folder), key=os.path.isfile)}


def media_files(path: PathLike | None) -> list[pathlib.Path]:
    """The videos and images at or below a path: all that is read of it."""
    if path is None:
        return []
    root = pathlib.Path(path).expanduser()
    if not root.is_dir():
        return [root]
    return [f for f in files_below(root) if f.suffix.lower() in (*IMAGE_SUFFIXES, *VIDEO_SUFFIXES)]


def counting_order(name: str) -> list[int | str]:
    """A key by which `frame9` comes before `frame10`."""
    return [int(x) if x.isdecimal() else x for x in re.split(r"(\d+)", name.lower())]


def each_video(path: PathLike) -> dict[str, pathlib.Path]:
    """Every video file by its id, which is its path below the folder if names are shared.

    Folders of pictures count as videos only if there is no video file.
    """
    root = pathlib.Path(path).expanduser()
    if not root.is_dir():
        return {root.stem: root}
    found = list(videos_below(root))
    found = list(filter(os.path.isfile, found)) or found
    if not found:
        raise InputError(f"{root} has no frames or videos; expected images, or files like .mp4")
    counts, root = Counter(map(video_id, found)), root.resolve()
    if root in found:
        return {root.name: root}
    return {
        video_id(each) if counts[video_id(each)] == 1 else str(each.relative_to(root)): each
        for each in found
    }
