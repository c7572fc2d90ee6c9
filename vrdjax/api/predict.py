"""Predictions to a file: the relation table, or a challenge's submission."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from vrdjax.api.model import Model, Models, loaded, split_options
from vrdjax.errors import InputError, refuse_options
from vrdjax.io.arguments import checked_arguments
from vrdjax.io.files import PathLike, as_path, require_not_input, require_suffix
from vrdjax.io.json_files import Json
from vrdjax.io.media import media_files
from vrdjax.io.video import VideoFrames
from vrdjax.progress import progress
from vrdjax.structures import Video
from vrdjax.tasks.relation.data.annotations import listed
from vrdjax.tasks.relation.head import Found
from vrdjax.tasks.relation.pipeline import SUFFIXES, RelationPipeline, is_challenge
from vrdjax.tasks.relation.scene import scene
from vrdjax.tracks.options import TrackOptions
from vrdjax.training.task import Written
from vrdjax.viz.page import new_page


@checked_arguments
def predict(
    model: Models,
    out: PathLike,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    clips: PathLike | None = None,
    report: PathLike | None = None,
    **options: object,
) -> int:
    """Predict on a split of records, on tracklets or on clips; return how many items there were.

    The suffix of `out` gives its form. `options` are those of `Model.predict_videos`; and with
    `tracklets`, those of `Model.read_videos`. `clips` is for an action model.
    `report` is an .html page of the relations.
    """
    return write(loaded(model), out, options, data, split, tracklets, clips, report).items


def write(
    model: Model,
    out: PathLike,
    options: Json,
    data: PathLike | None = None,
    split: str | None = None,
    tracklets: PathLike | None = None,
    clips: PathLike | None = None,
    report: PathLike | None = None,
) -> Written:
    choice, reading = split_options(options)
    if sum(each is not None for each in (data, tracklets, clips)) != 1:
        raise InputError("give either --data RECORDS with --split, or --tracklets")
    if tracklets is None:
        refuse_options(reading, "without --tracklets")
    if data is None:
        refuse_options({"split": split}, "without --data")
    refuse_options({"challenge": choice.get("challenge")}, "here: the suffix of out gives the form")
    pipeline, inputs = model.pipeline(**choice), [*model.paths, data, *media_files(clips)]
    items: Iterator[object]
    if tracklets is not None:
        items = model.read_videos(tracklets, **reading)
        inputs += read_with(tracklets, reading)
    elif clips is not None:
        items = model.read_clips(clips)
    elif data is not None and split is not None:
        items = model.read_records(data, split)
    else:
        raise InputError("--data needs --split")
    require_not_input(out, *inputs)
    if report is None:
        return pipeline.write(out, items)
    model.require("relation")
    assert isinstance(pipeline, RelationPipeline)
    require_suffix(out, *SUFFIXES)
    require_suffix(report, ".html", ".htm")
    require_not_input(report, out, *inputs)
    results = progress(pipeline.find(cast(Iterator[Video], items), is_challenge(out)), "predicting")
    return pipeline.save(out, reported(results, report, as_path(out).name))


def reported(
    results: Iterable[tuple[Video, Found]],
    path: PathLike,
    title: str,
    footage: Callable[[Video], VideoFrames] | None = None,
) -> Iterator[tuple[Video, Found]]:
    """Pass the results on, and write the report's page when they end."""
    with new_page(path, title) as page:
        for video, found in results:
            page.add(
                scene(video.id, found.events, video, None, footage(video) if footage else None)
            )
            yield video, found


def read_with(tracklets: PathLike, reading: Json) -> list[PathLike]:
    files = TrackOptions(class_names=reading.get("class_names")).files(as_path(tracklets))
    return [*files, *listed(reading.get("annotations") or ())]
