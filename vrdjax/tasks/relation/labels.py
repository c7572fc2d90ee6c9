"""From each source's own labels to a model's predicates, as `config.labels` says."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from vrdjax.errors import InputError
from vrdjax.structures import Relation, Video, merged_relations, plain_name
from vrdjax.tasks.relation.config import LabelConfig


def matches(name: str, patterns: Iterable[str], source: str = "") -> bool:
    names = plain_name(name), f"{source}/{plain_name(name)}"
    return any(fnmatchcase(names["/" in pattern], pattern) for pattern in patterns)


class Relabelling:
    def __init__(self, config: LabelConfig) -> None:
        self.config = config
        self._of = functools.cache(self._meanings)

    def predicates(self, labels: Iterable[str]) -> tuple[str, ...]:
        """Of a model that is trained on these labels."""
        config, labels = self.config, sorted(set(labels))
        if leaked := set(labels) & set(config.held_out):
            raise InputError(
                f"the records have {min(leaked)}, which this config holds out; "
                "prepare them with --subset base"
            )
        predicates = tuple(sorted(config.merge or labels))
        named = {*config.unknown, *config.attached}
        named |= {
            name
            for each in (config.converse, config.reversed)
            for pair in each.items()
            for name in pair
        }
        if missing := named - set(predicates):
            raise InputError(f"config.labels names {min(missing)}, which is not a predicate")
        return predicates

    def __call__(self, video: Video, source: str, labels: Sequence[str]) -> Video:
        """`labels` are all those of the video's source."""
        meant, vague, labelled = self._of(source, tuple(labels))
        relations, doubtful = (
            [
                dataclasses.replace(r, predicate=name)
                for r in video.relations
                for name in names[r.predicate]
            ]
            for names in (meant, vague)
        )
        for each in (relations, doubtful):
            each += [
                Relation(r.object, converse, r.subject, r.begin, r.end)
                for r in each
                if (converse := self.config.converse.get(r.predicate))
            ]
        true = tuple(merged_relations(relations))
        return dataclasses.replace(
            video, relations=true, labelled=labelled, doubtful=tuple(doubtful)
        )

    def _meanings(
        self, source: str, labels: tuple[str, ...]
    ) -> tuple[Mapping[str, list[str]], Mapping[str, list[str]], frozenset[str]]:
        def by_label(patterns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
            return {k: [p for p in patterns if matches(k, patterns[p], source)] for k in labels}

        meant = by_label(self.config.merge) if self.config.merge else {k: [k] for k in labels}
        labelled = {name for each in meant.values() for name in each}
        labelled |= {self.config.converse.get(name, name) for name in labelled}
        return meant, by_label(self.config.unknown), frozenset(labelled)
