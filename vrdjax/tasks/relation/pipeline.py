"""The one path from videos, wherever they came from, to their relations and to files of them."""

import dataclasses
import difflib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from vrdjax.errors import InputError
from vrdjax.geometry import Span, overlap
from vrdjax.io.files import PathLike, require_suffix, suffix_of
from vrdjax.progress import note, progress
from vrdjax.structures import Relation, Video, plain_name
from vrdjax.tasks.relation.calibration import calibrated, uncalibrated
from vrdjax.tasks.relation.data import table
from vrdjax.tasks.relation.data.predictions import write_predictions
from vrdjax.tasks.relation.ensemble import merge_members
from vrdjax.tasks.relation.head import Found, Request
from vrdjax.tasks.relation.inputs import checked_video
from vrdjax.tasks.relation.pairs.recipes import recipe_for
from vrdjax.tracks.checks import probability
from vrdjax.tracks.selection import ClassMatcher
from vrdjax.training.inference import Ensemble, Predictor, Results
from vrdjax.training.task import Written

if TYPE_CHECKING:
    from vrdjax.tasks.relation.task import RelationTask

SUFFIXES = ".json", *table.SUFFIXES
MOST_RANKED_FRAMES = 2_000_000  # in one video's part of the challenge's file: about 100 MB
SHOWN = 10


class RelationPipeline:
    """`threshold` and `predicates` choose the relations, and `min_score` the tracklets."""

    def __init__(
        self,
        ensemble: Ensemble["RelationTask"],
        threshold: float | None = None,
        predicates: str | Sequence[str] | None = None,
        min_score: float | None = None,
        challenge: bool | None = None,
    ) -> None:
        self.ensemble, self.tasks = ensemble, [member.task for member in ensemble.members]
        first = self.tasks[0]
        self.least_ranked = probability(threshold or 0.0, "--threshold")
        usual = [each.metadata.calibration.threshold for each in self.tasks]
        self.threshold = float(np.dot(usual, ensemble.shares)) if threshold is None else threshold
        self.predicates = self._named(predicates)
        least = first.metadata.track_filter.min_score if min_score is None else min_score
        self.min_score = probability(least, "--min-score")
        is_usual = first.head.ranks_by_default and threshold is None
        self.challenge = is_usual if challenge is None else challenge
        self.must_know_a_class = True

    def predict(self, items: Iterable[Video]) -> Results[Video, list[Relation]]:
        for video, found in self.find(items, ranks=self.challenge):
            yield video, found.ranking if self.challenge else found.events

    def find(self, videos: Iterable[Video], ranks: bool) -> Results[Video, Found]:
        """Each video, with the tracklets that the model saw, and its relations."""
        # A relation may reach the threshold on average, though some members are less sure of it.
        least = self.threshold if len(self.tasks) == 1 else self.threshold / 4
        request = Request(least, self.predicates, ranks, self.least_ranked)

        def by_one(
            member: Predictor["RelationTask"], videos: Iterable[Video]
        ) -> Results[Video, Found]:
            line = member.task.metadata.calibration
            task = member.task
            can_give = request.predicates if task.takes_any_name else task.vocabulary.predicates
            own = request._replace(
                predicates=request.predicates.intersection(can_give),
                threshold=uncalibrated(request.threshold, line),
                least_ranked=uncalibrated(request.least_ranked, line),
            )
            for video, (events, ranking) in member.task.head.find(member, videos, own):
                scores = calibrated(np.array([each.score for each in events]), line).tolist()
                events = [
                    dataclasses.replace(r, score=s) for r, s in zip(events, scores, strict=True)
                ]
                yield video, Found(events, ranking)

        for video, found in self.ensemble.predict(self._selected(videos), by_one, merge_members):
            events = [video.placed(each) for each in found.events if each.score >= self.threshold]
            yield video, Found(events, list(map(video.placed, found.ranking)) if ranks else [])

    def write(self, out: PathLike, items: Iterable[Video]) -> Written:
        require_suffix(out, *SUFFIXES)
        return self.save(out, progress(self.find(items, is_challenge(out)), "predicting"))

    def save(self, out: PathLike, results: Iterable[tuple[Video, Found]]) -> Written:
        """The challenge's file, or else the table."""
        videos = written = dropped = 0
        best: list[Relation] = []

        def chosen() -> Iterator[tuple[str, list[Relation]]]:
            nonlocal videos, written, dropped, best
            for video, found in results:
                best = heapq.nlargest(SHOWN, best + found.events[:SHOWN], lambda r: r.score)
                kept = found.events
                if is_challenge(out):
                    kept = self._cut(found.ranking)
                    dropped += _missing(found.events, kept)
                videos, written = videos + 1, written + len(kept)
                yield video.id, kept

        if is_challenge(out):
            write_predictions(out, chosen())
        else:
            table.write_table(out, (each for _, kept in chosen() for each in kept))
        if dropped:
            note(
                f"{out} holds only each video's best guesses, and lacks {dropped} relations at or "
                f"over the threshold of {self.threshold:.2f}; --out relations.csv holds them all"
            )
        contents = f"{written} relations of {videos} video{'s' * (videos != 1)}"
        return Written(videos, contents, [headline(each, videos > 1) for each in best])

    def _cut(self, ranking: list[Relation]) -> list[Relation]:
        """The file repeats every box in every relation, so long ones make it huge."""
        ranking = ranking[: self.tasks[0].config.inference.relations_per_video]
        frames = np.cumsum([each.end - each.begin for each in ranking])
        count = max(int(np.searchsorted(frames, MOST_RANKED_FRAMES, side="right")), 1)
        if count < len(ranking):
            note(f"{ranking[0].video}: its relations are long; only the best {count} are written")
        return ranking[:count]

    def _selected(self, videos: Iterable[Video]) -> Iterator[Video]:
        widths = {each.metadata.appearance_dim for each in self.tasks} - {0}
        known, faint, count = ClassMatcher(self.tasks[0].metadata.vocabulary), 0, 0
        for video in videos:
            count += len(video.tracklets)
            if not self.tasks[0].takes_any_name:
                video = dataclasses.replace(video, tracklets=tuple(known(video.tracklets)))
            video = checked_video(video, widths)
            sure = tuple(each for each in video.tracklets if each.score >= self.min_score)
            faint += len(video.tracklets) - len(sure)
            yield dataclasses.replace(video, tracklets=sure)
        known.report(self.must_know_a_class)
        if faint:
            note(f"left out {faint} tracklets that score under --min-score {self.min_score:g}")
        if not count:
            note("there are no objects in the input, and so no relations")

    def _named(self, predicates: str | Sequence[str] | None) -> frozenset[str]:
        known = {plain_name(n): n for task in self.tasks for n in task.vocabulary.predicates}
        if predicates is None:
            predicates = [name for task in self.tasks for name in task.usual_predicates()]
        names = predicates.split(",") if isinstance(predicates, str) else predicates
        names = [known.get(plain_name(name), plain_name(name)) for name in names or [""]]
        new = sorted(set(names) - set(known.values()))
        for name in new:
            if not (name and all(task.takes_any_name for task in self.tasks)):
                near = difflib.get_close_matches(name, known, 5) or known
                raise InputError(f"the model has no predicate {name!r}; it has {', '.join(near)}")
        if new:
            trained = self.tasks[0].vocabulary.predicates
            parts = (
                " and ".join(trained[k] for k in recipe_for(name, trained).parts) for name in new
            )
            listed = ", ".join(
                f"{name} (from {each})" for name, each in zip(new, parts, strict=True)
            )
            note(f"these were never trained, and are composed: {listed}")
        return frozenset(names)


def headline(each: Relation, with_video: bool = False) -> str:
    line = f"{each.score:.2f}  {each.begin_s:6.1f} to {each.end_s:6.1f} s  {each.sentence}"
    return f"{line}  ({each.video})" if with_video else line


def is_challenge(out: PathLike | None) -> bool:
    return out is not None and suffix_of(out) not in table.SUFFIXES


def _missing(events: list[Relation], kept: list[Relation]) -> int:
    spans: dict[tuple[object, ...], list[Span]] = defaultdict(list)
    for each in kept:
        spans[each.subject, each.predicate, each.object].append((each.begin, each.end))
    return sum(
        not any(overlap((r.begin, r.end), span) for span in spans[r.subject, r.predicate, r.object])
        for r in events
    )
