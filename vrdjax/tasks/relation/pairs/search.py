"""Judging every pair of a video, step by step along the frames that it shares.

Pairs are taken in groups of bounded size, and nothing about one pair depends on another. So time is
linear in the video's length, and the result is the same in any company.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vrdjax import limits
from vrdjax.errors import InputError
from vrdjax.geometry import Floats, Integers, sigmoid
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation.config import RelationConfig
from vrdjax.tasks.relation.data.records import VideoMetadata
from vrdjax.tasks.relation.head import Found, Request
from vrdjax.tasks.relation.pairs.recipes import recipe_for
from vrdjax.tasks.relation.pairs.spans import Curves, best_spans
from vrdjax.tasks.relation.pairs.strips import Strips, Timeline

STRIP_STEPS = 4
GROUP_STRIPS = 2048  # a group of pairs has about so many, unless one pair alone has more
STEP_LIMITS = 0.1, 0.5  # seconds
LONGEST_REACH = 1.0  # seconds on each side that are smoothed over, however long a predicate lasts
UNTIMED_REACH = 0.1  # of a pair's shared frames, for a model that has learnt no timing


class Guesses(NamedTuple):
    """Relations, by column."""

    subject: Integers
    predicate: Integers
    object: Integers
    begin: Integers
    end: Integers
    score: Floats

    @classmethod
    def best_of(cls, parts: list["Guesses"], count: int | None = None) -> "Guesses":
        columns = [np.concatenate(each) for each in zip(NOTHING, *parts, strict=True)]
        order = np.lexsort((columns[3], -columns[-1]))[:count]
        return cls(*(each[order] for each in columns))


NOTHING = Guesses._make(np.empty(0, kind) for kind in (int, int, int, int, int, float))


class Search:
    """In one video. `judge` gives [strip, step, role, predicate] logits."""

    def __init__(
        self,
        video: Video,
        timeline: Timeline,
        config: RelationConfig,
        metadata: VideoMetadata,
        request: Request,
        judge: Callable[[Iterator[Strips]], Floats],
    ) -> None:
        self.video, self.request, self.judge = video, request, judge
        self.config, self.timing = config.inference, metadata.timing
        self.names, trained = sorted(request.predicates), metadata.vocabulary.predicates
        self.timeline = timeline
        self.recipes = [recipe_for(name, trained) for name in self.names]
        self.is_composed = np.array([name not in trained for name in self.names], bool)
        self.first_parts = np.array([each.parts[0] for each in self.recipes], int)
        self.is_symmetric = np.array([config.labels.converse.get(n) == n for n in self.names], bool)
        briefest = min(self.timing.shortest) if self.timing else 0
        self.step = self.config.step or float(np.clip(briefest / 2, *STEP_LIMITS))
        self.step_frames = max(self.step * self.timeline.fps, 1)
        self.scores = np.array([each.score for each in video.tracklets])
        self.window = config.pairs.window

    def groups(self) -> Iterator[Integers]:
        """Of [pair, role] tracklets that are seen together. There is always one group."""
        spans = self.timeline.spans
        order = np.argsort(spans[:, 0], kind="stable")
        begins = spans[order, 0]
        at_once = np.arange(1, len(order) + 1) - np.searchsorted(
            np.sort(spans[:, 1]), begins, "right"
        )
        if at_once.max(initial=0) > limits.TRACKLETS:
            raise InputError(
                f"video {self.video.id}: {at_once.max():,} objects at once, at frame "
                f"{begins[at_once.argmax()]}, is over the limit of {limits.TRACKLETS:,}; "
                "leave some out, as with --min-score"
            )
        waiting, strips = [np.empty((0, 2), int)], 0
        for position, first in enumerate(order.tolist()):
            later = order[position + 1 : np.searchsorted(begins, spans[first, 1])]
            pairs = np.column_stack([np.full(len(later), first), later])
            totals = strips + np.cumsum(-(-self._steps(pairs) // STRIP_STEPS))
            full = np.flatnonzero(np.diff(totals // GROUP_STRIPS, prepend=0)) + 1
            *parts, rest = np.split(pairs, full)
            for part in parts:
                yield np.concatenate([*waiting, part])
                waiting = []
            waiting.append(rest)
            strips = totals[-1] % GROUP_STRIPS if len(later) else strips
        yield np.concatenate(waiting)

    def guesses(self, pairs: Integers) -> tuple[Guesses, Guesses]:
        """A group's events; and its best guesses for the challenge, if they are wanted."""
        if not (len(pairs) and self.names):
            return NOTHING, NOTHING
        steps = self._steps(pairs)
        strips = -(-steps // STRIP_STEPS)
        starts = (np.cumsum(strips) - strips) * STRIP_STEPS
        logits = self.judge(self._strips(pairs, strips))
        logits = self._wanted(logits.reshape(-1, *logits.shape[2:]), starts)

        begin, end = self.timeline.shared(pairs)
        peaks = sigmoid(np.maximum.reduceat(logits, starts))
        trust = self.scores[pairs].prod(axis=1) ** self.config.score_power
        trust *= np.sqrt((end - begin) / self.video.frame_count)
        is_open, count = peaks >= self.request.threshold, self.config.relations_per_video
        if self.request.ranks:
            promise = (peaks * trust[:, None, None]).ravel()
            is_open.flat[np.argsort(-promise, kind="stable")[: 2 * count]] = True
        pair, role, predicate = np.nonzero(is_open & (peaks > 0))
        lengths = steps[pair]
        rows = np.repeat(starts[pair], lengths) + _counting(lengths)
        curves = Curves(
            logits[rows, np.repeat(role, lengths), np.repeat(predicate, lengths)], lengths
        )

        reach, shortest = self._in_steps(self.first_parts[predicate], lengths)
        curves = Curves(sigmoid(curves.smoothed(reach).values), lengths)
        rounds = []
        for spans in itertools.islice(
            best_spans(curves, shortest), self.config.spans if self.request.ranks else 1
        ):
            own, first = pair[spans.curve], role[spans.curve]
            edges = (
                begin[own] + np.rint(each * self.step_frames).astype(int)
                for each in (spans.begin, spans.end)
            )
            start, stop = edges
            stop = np.where(spans.end == steps[own], end[own], stop)
            found = Guesses(
                pairs[own, first],
                predicate[spans.curve],
                pairs[own, 1 - first],
                start,
                stop,
                spans.score,
            )
            rounds.append((found, trust[own]))

        events = _where(rounds[0][0], rounds[0][0].score >= self.request.threshold)
        ranked = [
            _where(
                found._replace(score=found.score * factor), found.score > self.request.least_ranked
            )
            for found, factor in (rounds if self.request.ranks else ())
        ]
        return events, Guesses.best_of(ranked, count)

    def found(self, groups: Iterator[tuple[Guesses, Guesses]]) -> Found:
        events, ranking = [], NOTHING
        for more, ranked in groups:
            events.append(more)
            ranking = Guesses.best_of([ranking, ranked], self.config.relations_per_video)
        return Found(self._relations(Guesses.best_of(events)), self._relations(ranking))

    def _wanted(self, logits: Floats, starts: Integers) -> Floats:
        """[step, role, wanted predicate]. A symmetric one goes to the role that it suits more."""
        wanted = logits.take(self.first_parts, axis=-1)
        for column in np.flatnonzero(self.is_composed):
            wanted[..., column] = self.recipes[column].logits(logits) + np.log(
                self.config.composed_odds
            )
        if self.is_symmetric.any():
            both = wanted[..., self.is_symmetric]
            totals = np.add.reduceat(both, starts)
            subject = np.repeat(totals.argmax(axis=1), np.diff(starts, append=len(both)), axis=0)
            is_subject = subject[:, None] == np.arange(2)[:, None]
            wanted[..., self.is_symmetric] = np.where(
                is_subject, both.mean(axis=1, keepdims=True), -np.inf
            )
        return wanted

    def _steps(self, pairs: Integers) -> Integers:
        begin, end = self.timeline.shared(pairs)
        return np.maximum(((end - begin) / self.step_frames + 0.5).astype(int), 1)

    def _strips(self, pairs: Integers, strips: Integers) -> Iterator[Strips]:
        owner, number = np.repeat(pairs, strips, axis=0), _counting(strips)
        for start in range(0, len(owner), GROUP_STRIPS):
            part = slice(start, start + GROUP_STRIPS)
            steps = number[part, None] * STRIP_STEPS + np.arange(STRIP_STEPS) + 0.5
            begin, end = (each[:, None] for each in self.timeline.shared(owner[part]))
            yield self.timeline.strips(
                owner[part], np.minimum(begin + steps * self.step_frames, end)
            )

    def _in_steps(self, predicate: Integers, lengths: Integers) -> tuple[Floats, Floats]:
        """For each curve, how far to smooth it, and the length under which a relation is rare."""
        step = self.step_frames / self.timeline.fps
        if self.timing is None:
            return UNTIMED_REACH * lengths, np.full(len(lengths), self.window / step)
        reach = np.minimum(self.config.smoothing * np.array(self.timing.mean), LONGEST_REACH)
        return reach[predicate] / step, np.array(self.timing.shortest)[predicate] / step

    def _relations(self, guesses: Guesses) -> list[Relation]:
        tracklets = self.video.tracklets
        return [
            Relation(tracklets[subject], self.names[predicate], tracklets[target], *rest)
            for subject, predicate, target, *rest in zip(
                *(each.tolist() for each in guesses), strict=True
            )
        ]


def _where(guesses: Guesses, chosen: np.ndarray) -> Guesses:
    return Guesses._make(column[chosen] for column in guesses)


def _counting(lengths: Integers) -> Integers:
    """0, 1, 2, ... for each length in turn."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
