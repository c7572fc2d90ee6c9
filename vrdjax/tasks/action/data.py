"""Data sets of labelled video clips, and their records."""

import pathlib

import msgspec

from vrdjax.errors import InputError, located
from vrdjax.io.files import PathLike
from vrdjax.io.media import video_id, videos_below
from vrdjax.records.examples import Schema
from vrdjax.records.folder import tfds
from vrdjax.records.frames import frame_features
from vrdjax.records.splits import is_split_name, split_name
from vrdjax.tasks.shared.protocols import UAV_HUMAN, split_by_name
from vrdjax.tasks.shared.samples import Sample, Splits, gathered


class ClipMetadata(msgspec.Struct, frozen=True):
    classes: tuple[str, ...]
    frame_size: tuple[int, int]  # the usual width and height, as stored


def clip_features() -> Schema:
    features = tfds().features
    return features.FeaturesDict(
        {"id": features.Text(), "label": features.Text(), "frames": frame_features()}
    )


def clip_samples(folder: PathLike, protocol: str | None = None) -> Splits[pathlib.Path]:
    """Of UAV-Human's videos, or of SPLIT/CLASS/NAME.mp4. A sample's source is its path."""
    root = pathlib.Path(folder).expanduser().resolve(strict=True)
    videos = {video.relative_to(root.parent): video for video in videos_below(root)}
    with located(folder):
        if not videos:
            raise InputError("found no videos; expected SPLIT/CLASS/NAME.mp4, or UAV-Human's")
        if any(UAV_HUMAN.fields(path.stem) for path in videos):
            return split_by_name(videos, UAV_HUMAN, protocol)
        if protocol is not None:
            raise InputError("--protocol is for videos with UAV-Human's names")
        return gathered(_in_folders(path, video) for path, video in videos.items())


def _in_folders(path: pathlib.PurePath, video: pathlib.Path) -> tuple[str, Sample[pathlib.Path]]:
    """A video directly in a split's folder has no label."""
    folders = list(path.parent.parts)
    named = [k for k, name in enumerate(folders[:3]) if is_split_name(name.lower())]
    # `train` is also the name of a class, so a split is the outermost such folder below the root.
    split = next((k for k in named if k), 0 if named else 1)
    if not named and len(folders) != 3:
        raise InputError(f"{path.relative_to(path.parts[0])} is not SPLIT/CLASS/NAME; move it")
    inside = folders[split + 1 :]
    sample = Sample("/".join([*inside, video_id(video)]), inside[0] if inside else "", video)
    return split_name(folders[split]), sample
