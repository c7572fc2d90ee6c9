"""How long each predicate lasts, learnt from the training labels."""

from collections.abc import Iterable

import numpy as np

from vrdjax.geometry import overlap
from vrdjax.structures import Video, Vocabulary, merged_relations
from vrdjax.tasks.relation.data.records import Timing

PRIOR_COUNT = 3  # relations' worth of the average over predicates, which steadies a rare one
SHORTEST_PERCENTILE = 10


def learnt_timing(videos: Iterable[Video], vocabulary: Vocabulary) -> Timing | None:
    """A relation that stops only because its labels or its objects do has not been seen to end.

    So the mean is the time observed, over the number of ends seen.
    """
    lengths: list[list[float]] = [[] for _ in vocabulary.predicates]
    ends, longest = np.zeros(len(lengths)), 0.0
    for video in (each for each in videos if each.frame_count > 1):
        longest = max([longest, *((part.end - part.begin) / video.fps for part in video.stretches)])
        for each in merged_relations(video.relations):
            number = vocabulary.predicate_index[each.predicate]
            lengths[number].append((each.end - each.begin) / video.fps)
            first = max(each.subject.begin, each.object.begin)
            last = min(each.subject.end, each.object.end)
            for part in video.stretches:
                if overlap((part.begin, part.end), (each.begin, each.end)):
                    is_seen = each.begin > max(first, part.begin), each.end < min(last, part.end)
                    ends[number] += np.mean(is_seen)
    every = [length for each in lengths for length in each]
    if not every:
        return None
    observed, counts = np.array(list(map(sum, lengths))), np.array(list(map(len, lengths)))
    mean = (observed + PRIOR_COUNT * observed.sum() / max(ends.sum(), 1)) / (ends + PRIOR_COUNT)
    *own, usual = (np.percentile(each or every, SHORTEST_PERCENTILE) for each in [*lengths, every])
    shortest = (counts * own + PRIOR_COUNT * usual) / (counts + PRIOR_COUNT)
    return Timing(tuple(mean.round(3).tolist()), tuple(shortest.round(3).tolist()), longest)
