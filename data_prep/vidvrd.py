"""ImageNet-VidVRD, or any labels in its layout that cover only parts of each video."""

from vrdjax.data_prep.relation_records import prepare_annotated

from vrdjax.data.tracklets import TrackFilter
from vrdjax.files import PathLike
from vrdjax.geometry import Span, merge_spans
from vrdjax.structures import Video

TRACK_FILTER = TrackFilter(min_detections=5, best=50)


def labelled(video: Video) -> list[Span]:
    """Frames with no relation at all were not labelled: they are unknown, not negative."""
    return merge_spans((each.begin, each.end) for each in video.relations)


def prepare(
    out: PathLike,
    annotations: PathLike,
    tracklets: PathLike | None = None,
    glove: PathLike | None = None,
) -> dict[str, int]:
    return prepare_annotated(annotations, out, tracklets, glove, TRACK_FILTER, labelled)
