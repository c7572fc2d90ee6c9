"""The report's scores, gathered a video at a time as the page is written."""

from collections.abc import Collection
from typing import NamedTuple

from vrdjax.io.files import PathLike
from vrdjax.io.json_files import Json
from vrdjax.structures import Relation, Video
from vrdjax.tasks.relation.data.annotations import Annotations
from vrdjax.tasks.relation.evaluate import unseen_triplets
from vrdjax.tasks.relation.metrics.bootstrap import intervals
from vrdjax.tasks.relation.metrics.diagnosis import Diagnosis
from vrdjax.tasks.relation.metrics.relation import Tallies, relation_scores, tally_video
from vrdjax.tasks.shared.counting import counted_ids


class Predicted(NamedTuple):
    id: str
    relations: list[Relation]
    tracked: Video | None  # with their tracklets, if those are known apart from the relations


class Judge:
    """As in `evaluate`, a video of the split with no predictions scores zero."""

    def __init__(self, source: Annotations, split: str) -> None:
        self.source, self.split, self.files = source, split, source.files_by_id(split)
        self._unseen, self._diagnosis = unseen_triplets(source, split), Diagnosis()
        self._tallies: dict[str, Tallies] = {}
        self._ceiling_of = "annotated tracks"

    def among(self, ids: Collection[str], file: PathLike) -> list[str]:
        """The split's videos that `file` has."""
        counted = counted_ids(
            self.files, f"{self.source.path}: {self.split}", ids, file, False, None
        )
        return [each for each in counted if each in ids]

    def add(self, each: Predicted) -> Video:
        """Returns its annotation."""
        truth = self.source.video(self.files[each.id])
        self._tallies[each.id] = tally_video(truth.relations, each.relations, self._unseen)
        if each.tracked:
            self._ceiling_of, tracklets = "tracklets", each.tracked.tracklets
        else:
            tracklets = () if self._ceiling_of == "tracklets" else truth.objects
        self._diagnosis.add(truth.relations, each.relations, tracklets)
        return truth

    def scores(self) -> Json | None:
        about = {
            "predicted": len(self._tallies),
            "videos": len(self.files),
            "ceiling_of": self._ceiling_of,
        }
        for video_id in [each for each in self.files if each not in self._tallies]:
            self.add(Predicted(video_id, [], None))
        tallies = [self._tallies[each] for each in self.files]
        if not (scores := relation_scores(tallies)):
            return None
        spread = intervals([each.overall for each in tallies if each.overall])
        return scores | about | self._diagnosis.summary() | {"intervals": spread}
