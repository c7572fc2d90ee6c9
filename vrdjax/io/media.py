"""Finding videos and images on disk, and reading an image."""

import os
import pathlib
from collections.abc import Iterator
from typing import IO

from PIL import Image, ImageOps

from vrdjax.errors import InputError
from vrdjax.io.files import PathLike

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".flv", ".wmv")


def is_image(file: pathlib.PurePath) -> bool:
    return file.suffix.lower() in IMAGE_SUFFIXES and file.name[0] != "."


def read_image(file: PathLike | IO[bytes]) -> Image.Image:
    """Upright, and in RGB."""
    try:
        with Image.open(file) as image:
            return ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"not a whole image ({error})") from None


def videos_below(folder: PathLike) -> Iterator[pathlib.Path]:
    """Each video file, and each folder of images, at or below `folder`."""
    root = pathlib.Path(folder).expanduser().resolve(strict=True)
    if root.is_file():
        yield root
    for parent, folders, names in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        files = [pathlib.Path(parent, name) for name in sorted(names) if name[0] != "."]
        videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        yield from videos or [pathlib.Path(parent)][: any(map(is_image, files))]


def video_id(video: pathlib.Path) -> str:
    """A folder of frames may be named after its video file, suffix and all."""
    return video.stem if video.is_file() or video.suffix.lower() in VIDEO_SUFFIXES else video.name


def find_videos(folder: PathLike) -> dict[str, pathlib.Path]:
    """By id. A video file is preferred to a folder of its frames."""
    return {video_id(each): each for each in sorted(videos_below(folder), key=os.path.isfile)}
