"""The true relations that a set of tracklets leaves within any model's reach."""

import itertools
from collections.abc import Iterator, Sequence

from vrdjax.geometry import Span, overlap, viou
from vrdjax.structures import Relation, Tracklet
from vrdjax.tasks.relation.metrics.precision import MIN_OVERLAP


def reachable(truth: Relation, tracklets: Sequence[Tracklet]) -> tuple[bool, bool]:
    """Whether some pair of the right classes would match, given the right predicate.

    First with its span cut to the true one, then over all the frames that the pair shares.
    """
    true_span = truth.begin, truth.end

    def matches(tracklet: Tracklet, true: Tracklet, span: Span | None) -> bool:
        if span is None:
            return False
        boxes = tracklet.boxes_in(*span)
        return viou(boxes, span[0], true.boxes_in(*true_span), truth.begin) >= MIN_OVERLAP

    def candidates(true: Tracklet) -> Iterator[Tracklet]:
        for each in tracklets:
            if each.category == true.category and matches(
                each, true, overlap(each.span, true_span)
            ):
                yield each

    when_cut = when_whole = False
    for subject, target in itertools.product(candidates(truth.subject), candidates(truth.object)):
        if subject is not target and (shared := overlap(subject.span, target.span)):
            cut, whole = (
                matches(subject, truth.subject, span) and matches(target, truth.object, span)
                for span in (overlap(shared, true_span), shared)
            )
            when_cut, when_whole = when_cut or cut or whole, when_whole or whole
            if when_whole:
                break
    return when_cut, when_whole
