"""VidOR, or any labels in its layout that cover the whole of each video."""

from vrdjax.data_prep.relation_records import prepare_annotated

from vrdjax.data.tracklets import TrackFilter
from vrdjax.files import PathLike
from vrdjax.geometry import Span
from vrdjax.structures import Video

TRACK_FILTER = TrackFilter(min_detections=15, min_score=0.4, best=180)


def labelled(video: Video) -> list[Span]:
    return [(0, video.frame_count)]


def prepare(
    out: PathLike,
    annotations: PathLike,
    tracklets: PathLike | None = None,
    glove: PathLike | None = None,
) -> dict[str, int]:
    return prepare_annotated(annotations, out, tracklets, glove, TRACK_FILTER, labelled)
