"""A trained model, or an ensemble, loaded from exports."""

import dataclasses
import functools
import itertools
import math
import os
import pathlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from vrdjax.errors import InputError, located
from vrdjax.geometry import Floats
from vrdjax.io.files import PathLike
from vrdjax.records.folder import Records
from vrdjax.structures import Relation, Video, Vocabulary
from vrdjax.tasks import make_task
from vrdjax.tasks.reid.data import Picture
from vrdjax.tasks.relation.inputs import checked_video, read_videos
from vrdjax.tasks.relation.queries.segments import by_segments, is_long
from vrdjax.tracks.selection import ClassMatcher
from vrdjax.training import inference
from vrdjax.training.config import editable, overridden
from vrdjax.training.distributed import configure_runtime
from vrdjax.training.export import read_export, require_shapes
from vrdjax.training.state import Blueprint
from vrdjax.training.task import Task, Weights

SHIPPED = pathlib.Path(__file__).parent.parent / "models" / "vidvrd-boxes"
AT_TEST_TIME = "inference.", "camera.", "dtype", "data.inference_batch"


def load(
    *paths: PathLike, weights: Sequence[float] = (), settings: Mapping[str, Any] | None = None
) -> "Model":
    """One export; several, as an ensemble; or with none, the model that ships in the package.

    `weights` are the members'. `settings` such as `{"inference.rerank": True}` change them all.
    """
    paths = paths or (SHIPPED.name,)
    if len(weights) not in (0, len(paths)) or not all(0 < each < math.inf for each in weights):
        raise InputError(f"give one weight above 0 for each of the {len(paths)} models")
    configure_runtime()
    members = [inference.Predictor(*load_member(path, settings)) for path in paths]
    first = members[0].task
    for path, task in zip(paths, (member.task for member in members), strict=True):
        if task.config.task != first.config.task:
            raise InputError(f"{path} and {paths[0]} are for different tasks, so make no ensemble")
        is_relation = task.config.task == "relation"
        if is_relation and task.facts.vocabulary.classes != first.facts.vocabulary.classes:
            raise InputError(f"{path} and {paths[0]} know different classes, so make no ensemble")
    return Model(members, weights)


def load_member(
    path: PathLike, settings: Mapping[str, Any] | None = None
) -> tuple[Task, Weights, Blueprint]:
    is_shipped = path == SHIPPED.name and not os.path.exists(path)
    info, weights = read_export(SHIPPED if is_shipped else path)
    with located(path):
        task = make_task(info.config, info.facts)
        if fixed := [key for key in settings or () if not key.startswith(AT_TEST_TIME)]:
            raise InputError(
                f"{fixed[0]} is fixed by training; {', '.join(AT_TEST_TIME)} may change"
            )
        if settings:
            task = make_task(overridden(editable(task.config), settings).to_dict(), info.facts)
        blueprint = Blueprint(task)
        require_shapes(weights, blueprint)
    return task, weights, blueprint


class Model:
    """`predict_records` is for every task. Each of the other methods is for one."""

    def __init__(
        self, members: Sequence[inference.Predictor], shares: Sequence[float] = ()
    ) -> None:
        self.members, self.facts = members, members[0].task.facts
        self.task: str = members[0].task.config.task
        self._run = functools.partial(inference.predict, members, shares=shares)

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.require("relation").facts.vocabulary
        return vocabulary

    def require(self, task: str) -> "Model":
        if self.task != task:
            raise InputError(
                f"this needs a model for the task {task}, and this one's is {self.task}"
            )
        return self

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
        self.require("relation")
        widths = {member.task.facts.appearance_dim for member in self.members} - {0}
        checked = self._known(checked_video(video, widths) for video in videos)
        for long, group in itertools.groupby(checked, is_long):
            if long:
                best = self.facts.track_filter.best
                yield from ((video, by_segments(video, best, self._run)) for video in group)
            else:
                yield from self._run(group)

    def predict_records(self, path: PathLike, split: str) -> Iterator[tuple[Any, Any]]:
        """Each item, which has an `id`, with its relations, probabilities or embedding."""
        records = Records(path)
        records.require_task(self.task)
        for member in self.members:
            member.task.require_fit(records)
        items = inference.read_items(self.members[0].task, records, split, annotated=False)
        return self._run(self._known(items) if self.task == "relation" else items)

    def read_videos(self, tracklets: PathLike, **options: Any) -> Iterator[Video]:
        """Give `size` or `annotations`; and, if needed, `fps`, `category` or `npy_classes`."""
        return read_videos(tracklets, self.require("relation").facts, **options)

    def classify(self, videos: PathLike) -> Iterator[tuple[Any, dict[str, float]]]:
        """Each clip in a file or a folder, with each action's probability, best first."""
        from vrdjax.tasks.action.videos import read_clips

        return self._run(read_clips(videos, min(self.require("action").facts.frame_size)))

    def embed(self, images: Sequence[Image.Image]) -> Floats:
        """A unit vector for each picture of a person. They are near if it is the same person."""
        self.require("reid")
        pictures = [Picture(str(k), image.convert("RGB")) for k, image in enumerate(images)]
        found = {picture.id: embedding for picture, embedding in self._run(pictures)}
        return np.array([found[picture.id] for picture in pictures])

    def _known(self, videos: Iterable[Video]) -> Iterator[Video]:
        known = ClassMatcher(self.vocabulary)
        for video in videos:
            yield dataclasses.replace(video, tracklets=tuple(known(video.tracklets)))
        known.report()
