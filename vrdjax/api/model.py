"""A trained model, or an ensemble, loaded from exports."""

import dataclasses
import functools
import itertools
import os
import pathlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vrdjax.api.segments import by_segments, is_long
from vrdjax.api.videos import checked_video, read_videos
from vrdjax.data.records import Records
from vrdjax.data.tracklets import ClassMatcher
from vrdjax.errors import InputError, located
from vrdjax.files import PathLike
from vrdjax.structures import Relation, Video
from vrdjax.tasks import make_task
from vrdjax.training import inference
from vrdjax.training.distributed import configure_runtime
from vrdjax.training.export import read_export, require_shapes
from vrdjax.training.state import Skeleton
from vrdjax.training.task import Task, Weights

SHIPPED = pathlib.Path(__file__).parent.parent / "models" / "vidvrd-boxes"


def load(*paths: PathLike) -> "Model":
    """One export; several, as an ensemble; or with none, the model that ships in the package."""
    paths = paths or (SHIPPED.name,)
    configure_runtime()
    members = [inference.Predictor(*load_member(path)) for path in paths]
    for path, member in zip(paths, members, strict=True):
        if member.task.facts.vocabulary.classes != members[0].task.facts.vocabulary.classes:
            raise InputError(f"{path} and {paths[0]} know different classes, so make no ensemble")
    return Model(members)


def load_member(path: PathLike) -> tuple[Task, Weights, Skeleton]:
    is_shipped = path == SHIPPED.name and not os.path.exists(path)
    info, weights = read_export(SHIPPED if is_shipped else path)
    with located(path):
        task = make_task(info.config, info.facts)
        skeleton = Skeleton(task)
        require_shapes(weights, skeleton)
    return task, weights, skeleton


class Model:
    def __init__(self, members: Sequence[inference.Predictor]) -> None:
        self.members = members
        self.facts = members[0].task.facts
        self.vocabulary = self.facts.vocabulary

    def predict(self, video: Video | PathLike, **options: Any) -> list[Relation]:
        """The relations, best first, in a `Video`, or in a file of one video's tracklets.

        For a file, `options` are those of `read_videos`, such as `size=(1280, 720)`.
        """
        videos = [video] if isinstance(video, Video) else self.read_videos(video, **options)
        results = self.predict_videos(videos)
        first = next(results, None)
        if next(results, None):
            raise InputError(f"{video} holds several videos; use predict_videos(read_videos(...))")
        return first[1] if first else []

    def predict_videos(self, videos: Iterable[Video]) -> Iterator[tuple[Video, list[Relation]]]:
        """Each video with its relations, in bounded memory, and not in the order given."""
        widths = {member.task.facts.appearance_dim for member in self.members} - {0}
        checked = self._known(checked_video(video, widths) for video in videos)
        run = functools.partial(inference.predict, self.members)
        for long, group in itertools.groupby(checked, is_long):
            if long:
                yield from ((v, by_segments(v, self.facts.track_filter.best, run)) for v in group)
            else:
                yield from run(group)

    def predict_records(self, path: PathLike, split: str) -> Iterator[tuple[Video, list[Relation]]]:
        records = Records(path)
        for member in self.members:
            member.task.require_fit(records)
        videos = inference.read_items(self.members[0].task, records, split, annotated=False)
        return inference.predict(self.members, self._known(videos))

    def read_videos(self, tracklets: PathLike, **options: Any) -> Iterator[Video]:
        """Give `size` or `annotations`; and, if needed, `fps`, `category` or `npy_classes`."""
        return read_videos(tracklets, self.facts, **options)

    def _known(self, videos: Iterable[Video]) -> Iterator[Video]:
        known = ClassMatcher(self.vocabulary)
        for video in videos:
            yield dataclasses.replace(video, tracklets=tuple(known(video.tracklets)))
        known.report()
