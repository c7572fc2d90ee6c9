"""The paper's model takes so many tracklets and gives so many relations, however long the video.

So a video that is far longer than those it trained on, or has more tracklets than it takes, is
judged in segments.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vrdjax.geometry import Span, merge_spans, overlap
from vrdjax.structures import Relation, Tracklet, Video
from vrdjax.tasks.relation.metrics.relation import ranked
from vrdjax.tracks.selection import TrackFilter

SEGMENT = 30.0  # seconds, at most
SHORTEST_SEGMENT = 1.0  # a crowded one is halved down to this


class Segment(NamedTuple):
    video: Video  # as the model sees it
    begin: int
    wholes: dict[Tracklet, Tracklet]  # what each of its tracklets is a part of
    left_out: list[Tracklet]

    def in_whole(self, relations: Iterable[Relation]) -> Iterator[Relation]:
        for each in relations:
            span = each.begin + self.begin, each.end + self.begin
            subject, target = self.wholes[each.subject], self.wholes[each.object]
            yield Relation(subject, each.predicate, target, *span, each.score)


def segments_of(video: Video, track_filter: TrackFilter, longest: float) -> list[Segment]:
    """One, for a video that the model can take whole. `longest` is in seconds."""
    seconds, tracklets = video.frame_count / video.fps, track_filter.good(video.tracklets)
    count = 1 if seconds <= longest else int(-(-seconds // SEGMENT))
    cuts = [video.frame_count * k // count for k in range(count + 1)]

    def parts(span: Span, tracklets: list[Tracklet]) -> Iterator[Segment]:
        begin, end = span
        present = [each for each in tracklets if overlap(each.span, span)]
        kept = track_filter(present)
        is_covered = _with_pairs(kept, span) == _with_pairs(present, span)
        is_crowded = len(kept) < len(present) and (
            end - begin > SEGMENT * video.fps or not is_covered
        )
        if is_crowded and end - begin >= 2 * max(SHORTEST_SEGMENT * video.fps, 1):
            yield from parts((begin, (begin + end) // 2), present)
            yield from parts(((begin + end) // 2, end), present)
            return
        wholes = {}
        for whole in kept:
            part = whole.cropped(begin, end)
            wholes[dataclasses.replace(part, begin=part.begin - begin)] = whole
        seen = dataclasses.replace(video, frame_count=end - begin, tracklets=tuple(wholes))
        yield Segment(seen, begin, wholes, [each for each in present if each not in kept])

    return [segment for span in itertools.pairwise(cuts) for segment in parts(span, tracklets)]


def _with_pairs(tracklets: list[Tracklet], span: Span) -> list[Span]:
    """The parts of a span in which there are two or more."""
    shared, reached = [], 0
    for each in sorted(tracklets, key=lambda each: each.begin):
        shared.append(overlap((each.begin, min(each.end, reached)), span))
        reached = max(reached, each.end)
    return merge_spans(filter(None, shared))


def joined(relations: Iterable[Relation], cuts: set[int]) -> list[Relation]:
    """Those of one pair and predicate that meet at a cut become one, if their scores are alike."""
    done: list[Relation] = []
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
            done.append(each)
    return ranked([*done, *waiting.values()])
