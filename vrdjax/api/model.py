"""A trained model, or an ensemble, loaded from exports."""

import math
import os
import pathlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from vrdjax.errors import InputError, located, refuse_options
from vrdjax.geometry import Floats
from vrdjax.io.arguments import call_with, checked_arguments
from vrdjax.io.files import MANIFEST, PathLike
from vrdjax.io.json_files import Json
from vrdjax.records.folder import Records
from vrdjax.structures import Relation, Video, Vocabulary
from vrdjax.tasks import code_named, make_task
from vrdjax.tasks.relation.inputs import HeadersOf, read_videos, typed_video
from vrdjax.tracks.in_memory import InMemory
from vrdjax.training.config import Settings, editable, overridden, require_used
from vrdjax.training.distributed import start_runtime
from vrdjax.training.export import read_export, require_shapes
from vrdjax.training.inference import Ensemble, Predictor, read_items
from vrdjax.training.state import AbstractModel
from vrdjax.training.task import AnyTask, Pipeline

SHIPPED = pathlib.Path(__file__).parent.parent / "models"
DEFAULT = "everyday"
AT_TEST_TIME = "inference.", "camera.", "dtype", "data.inference_batch"
PIPELINE_OPTIONS = "threshold", "predicates", "min_score", "challenge"


class Model:
    """`predict_records` is for every task. Each of the other methods is for one."""

    def __init__(
        self,
        members: Sequence[Predictor[AnyTask]],
        shares: Sequence[float] = (),
        paths: Sequence[PathLike] = (),
    ) -> None:
        self.members, self.paths = members, paths
        self.task: str = members[0].task.kind
        self.metadata: Any = members[0].task.metadata
        self._ensemble = Ensemble(members, shares)

    @property
    def vocabulary(self) -> Vocabulary:
        vocabulary: Vocabulary = self.require("relation").metadata.vocabulary
        return vocabulary

    def require(self, task: str) -> "Model":
        if self.task != task:
            raise InputError(
                f"this needs a model for the task {task}, and this one's is {self.task}"
            )
        return self

    def pipeline(self, **options: object) -> Pipeline[Any]:
        return self.members[0].task.pipeline(self._ensemble, options)

    @checked_arguments
    def predict(self, video: Video | PathLike | InMemory, **options: object) -> list[Relation]:
        """The relations in one video, best first.

        It is a `Video`; a file of tracks; a DataFrame with that file's columns; or supervision's
        `Detections` for each frame. `options` are those of `predict_videos`, and for all but a
        `Video` those of `read_videos` too, such as `size=(1280, 720)`.
        """
        choice, reading = split_options(options)
        if isinstance(video, Video):
            refuse_options(reading, "with a Video")
        videos = [video] if isinstance(video, Video) else self.read_videos(video, **reading)
        results = self.predict_videos(videos, **choice)
        first = next(results, None)
        if next(results, None):
            raise InputError("these are several videos; use predict_videos(read_videos(...))")
        return first[1] if first else []

    @checked_arguments
    def predict_videos(
        self, videos: Iterable[Video], **options: object
    ) -> Iterator[tuple[Video, list[Relation]]]:
        """Each video with its relations, in bounded memory, and perhaps in another order.

        They are those at or over `threshold`, of `predicates`, between tracklets that score at
        least `min_score`. With `challenge=True` they are the guesses of the challenge's file.
        """
        return self.require("relation").pipeline(**options).predict(map(typed_video, videos))

    @checked_arguments
    def predict_records(
        self, path: PathLike, split: str, **options: object
    ) -> Iterator[tuple[Any, Any]]:
        """Each item, which has an `id`, with its relations, probabilities or embedding."""
        return self.pipeline(**options).predict(self.read_records(path, split))

    def read_records(self, path: PathLike, split: str) -> Iterator[object]:
        records = Records(path)
        streams = [read_items(each.task, records, split, annotated=False) for each in self.members]
        return streams[0]  # the others have checked that the records suit them

    @checked_arguments
    def read_videos(self, tracklets: PathLike | InMemory, **options: object) -> Iterator[Video]:
        """Give `size` or `annotations`, unless `tracks_out` wrote the file as JSON.

        If the file does not say, give `fps`; `category`, `class_names` or `npy_classes`; and
        `scores="percent"` or `"logit"`. A gap of over `max_gap` seconds ends a tracklet.
        """
        return self.read_tracks(tracklets, options)

    def read_tracks(
        self, tracklets: PathLike | InMemory, options: Json, headers_of: HeadersOf | None = None
    ) -> Iterator[Video]:
        arguments = tracklets, self.vocabulary, headers_of
        if options.get("max_gap") is None:
            options = options | {"max_gap": self.metadata.track_filter.max_gap}
        return call_with(read_videos, "with tracklets", options, *arguments)

    @checked_arguments
    def classify(self, videos: PathLike) -> Iterator[tuple[Any, dict[str, float]]]:
        """Each clip in a file or a folder, with each action's probability, best first."""
        return self.pipeline().predict(self.read_clips(videos))

    def read_clips(self, videos: PathLike) -> Iterator[object]:
        from vrdjax.tasks.action.videos import read_clips

        return read_clips(videos, min(self.require("action").metadata.frame_size))

    @checked_arguments
    def embed(self, images: Sequence[Image.Image]) -> Floats:
        """A unit vector for each picture of a person. They are near if it is the same person."""
        from vrdjax.tasks.reid.data import Picture

        pictures = [Picture(str(k), image.convert("RGB")) for k, image in enumerate(images)]
        found = {
            each.id: vector for each, vector in self.require("reid").pipeline().predict(pictures)
        }
        return np.array([found[picture.id] for picture in pictures])


@checked_arguments
def load(
    *paths: PathLike,
    weights: Sequence[float] = (),
    settings: Settings | None = None,
    allow_code: bool = False,
) -> Model:
    """One export; several, as an ensemble; or with none, the default model of the package.

    `weights` are the members'. `settings` such as `{"inference.rerank": True}` change them all.
    An export of a user's own head or task names code to import, which needs `allow_code`.
    """
    paths = paths or (DEFAULT,)
    if len(weights) not in (0, len(paths)) or not all(0 < each < math.inf for each in weights):
        raise InputError(f"give one weight above 0 for each of the {len(paths)} models")
    if len(weights) == 1:
        refuse_options({"weights": weights}, "with one model")
    start_runtime()
    members = [load_member(path, settings, allow_code) for path in paths]
    for path, member in zip(paths, members, strict=True):
        if member.task.kind != members[0].task.kind:
            raise InputError(f"{path} and {paths[0]} are for different tasks, so make no ensemble")
    model = Model(members, list(weights), list(map(export_folder, paths)))
    if len(members) > 1:
        model.pipeline()  # which refuses members that do not go together
    return model


Models: TypeAlias = Model | PathLike | Sequence[PathLike]


def loaded(model: Models) -> Model:
    if isinstance(model, Model):
        return model
    return load(model) if isinstance(model, str | os.PathLike) else load(*model)


def export_folder(path: PathLike) -> PathLike:
    """A shipped model's name means that model, unless an export here has the name."""
    is_shipped = isinstance(path, str) and path in os.listdir(SHIPPED)
    return (
        SHIPPED / path if is_shipped and not os.path.exists(os.path.join(path, MANIFEST)) else path
    )


def load_member(
    path: PathLike, settings: Settings | None = None, allow_code: bool | Collection[str] = False
) -> Predictor[AnyTask]:
    info, weights = read_export(export_folder(path))
    with located(path):
        require_allowed(info.config, allow_code)
        task = make_task(info.config, info.metadata)
        if fixed := [key for key in settings or () if not key.startswith(AT_TEST_TIME)]:
            raise InputError(
                f"{fixed[0]} is fixed by training; {', '.join(AT_TEST_TIME)} may change"
            )
        if settings:
            task = make_task(overridden(editable(task.config), settings).to_dict(), info.metadata)
            require_used(task.unused_settings(), settings)
        abstract = AbstractModel(task)
        require_shapes(weights, abstract)
    return Predictor(task, weights, abstract)


def require_allowed(settings: Settings, allow_code: bool | Collection[str]) -> None:
    for name in sorted(code_named(settings)):
        if not (allow_code if isinstance(allow_code, bool) else name in allow_code):
            raise InputError(
                f"it would import and run {name}; if you trust that code, give --allow-code "
                "(allow_code=True)"
            )


def split_options(options: Json) -> tuple[Json, Json]:
    """Those that choose among the relations, and those that say how to read the input."""
    choice = {name: value for name, value in options.items() if name in PIPELINE_OPTIONS}
    return choice, {name: value for name, value in options.items() if name not in choice}
