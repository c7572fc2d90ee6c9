"""A video far longer than any that a model has trained on is judged a segment at a time."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator

from vrdjax.geometry import overlap
from vrdjax.structures import Relation, Tracklet, Video
from vrdjax.tasks.relation.metrics.relation import ranked

LONGEST_WHOLE = 6000  # frames; VidOR's longest video has about 5,400
SEGMENT = 900


def is_long(video: Video) -> bool:
    return video.frame_count > LONGEST_WHOLE


def by_segments(
    video: Video,
    most_tracklets: int,
    predict: Callable[[Iterable[Video]], Iterator[tuple[Video, list[Relation]]]],
) -> list[Relation]:
    """Relations of one pair and predicate that meet at a cut are joined."""
    count = -(-video.frame_count // SEGMENT)
    cuts = [video.frame_count * k // count for k in range(count + 1)]
    origin: dict[Tracklet, tuple[Tracklet, int]] = {}

    def segments() -> Iterator[Video]:
        for begin, end in itertools.pairwise(cuts):
            present = [each for each in video.tracklets if overlap(each.span, (begin, end))]
            parts = []
            for whole in sorted(present, key=lambda each: -each.score)[:most_tracklets]:
                part = whole.cropped(begin, end)
                parts.append(dataclasses.replace(part, begin=part.begin - begin))
                origin[parts[-1]] = whole, begin
            yield dataclasses.replace(video, frame_count=end - begin, tracklets=tuple(parts))

    found = []
    for segment, relations in predict(segments()):
        wholes = {part: origin.pop(part) for part in segment.tracklets}
        for each in relations:
            (subject, shift), (target, _) = wholes[each.subject], wholes[each.object]
            span = each.begin + shift, each.end + shift
            found.append(Relation(subject, each.predicate, target, *span, each.score))
    return ranked(_joined(found, set(cuts)))


def _joined(relations: Iterable[Relation], cuts: set[int]) -> Iterator[Relation]:
    """Only relations with like scores join, so that a doubtful one does not dilute a sure one."""
    waiting: dict[tuple[object, ...], Relation] = {}
    for each in sorted(relations, key=lambda each: (each.begin, -each.score)):
        pair = each.subject, each.predicate, each.object
        before = waiting.get((*pair, each.begin))
        if before and 0.5 * before.score <= each.score <= 2 * before.score:
            del waiting[*pair, each.begin]
            share = (each.end - each.begin) / (each.end - before.begin)
            score = before.score + share * (each.score - before.score)
            each = Relation(*pair, before.begin, each.end, score)
        if each.end in cuts and (*pair, each.end) not in waiting:
            waiting[*pair, each.end] = each
        else:
            yield each
    yield from waiting.values()
