"""What every part of the program exchanges. All of it is in pixels and frames."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from vrdjax.geometry import Boxes, Floats, Integers, Span, evenly_spaced, merge_spans
from vrdjax.progress import note

Triplet: TypeAlias = tuple[str, str, str]

TrackId: TypeAlias = int | str

DEFAULT_FPS = 30.0
APPEARANCE_POINTS = 32  # features of one tracklet that files keep

# Names for one class, in COCO, ImageNet-VidVRD and VidOR.
SYNONYMS = (
    ("person", "adult"),
    ("airplane", "aeroplane", "aircraft"),
    ("cat", "domestic_cat"),
    ("cow", "cattle"),
    ("boat", "watercraft"),
    ("couch", "sofa"),
    ("sports_ball", "ball"),
    ("motorcycle", "motorbike"),
    ("panda", "giant_panda"),
    ("tv", "monitor"),
    ("dining_table", "table"),
    ("cell_phone", "cellphone"),
    ("skis", "ski"),
    ("tennis_racket", "racket"),
    ("baseball_bat", "bat"),
)


class Detections(NamedTuple):
    """The boxes found in one frame."""

    frame: int
    boxes: Boxes
    scores: Floats
    categories: Sequence[str]
    appearance: Floats | None = None  # [box, dim]
    probabilities: Sequence[Mapping[str, float]] | None = None

    def where(self, rows: Integers) -> "Detections":
        if len(rows) == len(self.boxes):
            return self
        return Detections(
            self.frame,
            self.boxes[rows],
            self.scores[rows],
            [self.categories[k] for k in rows],
            None if self.appearance is None else self.appearance[rows],
            self.probabilities and [self.probabilities[k] for k in rows],
        )


@dataclass(frozen=True, eq=False)
class Tracklet:
    """One object over consecutive frames."""

    category: str
    begin: int
    boxes: Boxes = dataclasses.field(repr=False)  # [frame, 4]
    score: float = 1.0
    id: TrackId = 0
    # [point, dim]: any number of points, evenly spread over the span
    appearance: Floats | None = dataclasses.field(default=None, repr=False)
    # by class name; without them, `category` is certain
    probabilities: Mapping[str, float] | None = dataclasses.field(default=None, repr=False)

    @property
    def name(self) -> str:
        return f"{self.category} #{self.id}"

    @property
    def end(self) -> int:
        return self.begin + len(self.boxes)

    @property
    def span(self) -> Span:
        return self.begin, self.begin + len(self.boxes)

    def boxes_in(self, begin: int, end: int) -> Boxes:
        return self.boxes[begin - self.begin : end - self.begin]

    def appearance_at(self, points: int) -> Floats:
        assert self.appearance is not None
        if len(self.appearance) == points:
            return self.appearance
        return self.appearance[evenly_spaced(len(self.appearance), points)]

    def cropped(self, begin: int, end: int) -> Self:
        """The part within a span, which must overlap this tracklet."""
        begin, end = max(begin, self.begin), min(end, self.end)
        if (begin, end) == self.span:
            return self
        appearance = self.appearance
        if appearance is not None:
            frames = begin - self.begin + evenly_spaced(end - begin, len(appearance))
            appearance = appearance[(2 * frames + 1) * len(appearance) // (2 * len(self.boxes))]
        boxes = self.boxes_in(begin, end)
        return dataclasses.replace(self, begin=begin, boxes=boxes, appearance=appearance)


@dataclass(frozen=True, eq=False)
class Track:
    """One object as a file gives it: at rising frames, perhaps with gaps."""

    category: str
    frames: Integers
    boxes: Boxes
    score: float = 1.0
    id: TrackId = 0
    appearance: Floats | None = None  # a row for each frame, or fewer, evenly spread
    probabilities: Mapping[str, float] | None = None

    @classmethod
    def of(cls, whole: Tracklet) -> Self:
        rest = whole.score, whole.id, whole.appearance, whole.probabilities
        return cls(whole.category, np.arange(*whole.span), whole.boxes, *rest)

    def pieces(self, longest_gap: float = 0) -> list[Self]:
        """Cut wherever more than so many frames are missing. Each piece keeps the id."""
        cuts = np.flatnonzero(np.diff(self.frames) - 1 > longest_gap) + 1
        return self.cut_at(cuts.tolist())

    def cut_at(self, rows: Sequence[int]) -> list[Self]:
        count, pieces = len(self.frames), []
        for a, b in itertools.pairwise([0, *rows, count]):
            appearance = self.appearance
            if appearance is not None:
                appearance = appearance[
                    a * len(appearance) // count : -(-b * len(appearance) // count)
                ]
            frames, boxes = self.frames[a:b], self.boxes[a:b]
            pieces.append(
                dataclasses.replace(self, frames=frames, boxes=boxes, appearance=appearance)
            )
        return pieces

    def filled(self) -> Tracklet:
        """Interpolate boxes linearly across each gap; take the nearest frame's appearance."""
        boxes, appearance = self.boxes, self.appearance
        frames = np.arange(self.frames[0], self.frames[-1] + 1)
        if len(frames) > len(self.frames):
            boxes = np.stack([np.interp(frames, self.frames, side) for side in boxes.T], axis=-1)
            if appearance is not None and len(appearance) == len(self.frames):
                rows = np.interp(frames, self.frames, np.arange(len(self.frames)))
                appearance = appearance[rows.round().astype(int)]
        begin = int(frames[0])
        return Tracklet(
            self.category, begin, boxes, self.score, self.id, appearance, self.probabilities
        )


@dataclass(frozen=True, eq=False, slots=True)
class Relation:
    """`subject predicate object` over the frames [begin, end), in which both are visible."""

    subject: Tracklet
    predicate: str
    object: Tracklet
    begin: int
    end: int
    score: float = 1.0
    # Set by `Video.placed`: where and when it is
    video: str = ""
    begin_s: float | None = None
    end_s: float | None = None

    @property
    def triplet(self) -> Triplet:
        return self.subject.category, self.predicate, self.object.category

    @property
    def subject_boxes(self) -> Boxes:
        return self.subject.boxes_in(self.begin, self.end)

    @property
    def object_boxes(self) -> Boxes:
        return self.object.boxes_in(self.begin, self.end)

    @property
    def sentence(self) -> str:
        return f"{self.subject.name} {self.predicate} {self.object.name}"

    def __str__(self) -> str:
        return f"{self.sentence}, frames {self.begin} to {self.end} ({self.score:.2f})"


def merged_relations(relations: Iterable[Relation]) -> list[Relation]:
    """Join the instances of one subject, predicate and object that touch or overlap."""
    spans: dict[tuple[Tracklet, str, Tracklet], list[Span]] = {}
    for each in relations:
        spans.setdefault((each.subject, each.predicate, each.object), []).append(
            (each.begin, each.end)
        )
    return [Relation(*key, *span) for key, parts in spans.items() for span in merge_spans(parts)]


@dataclass(frozen=True)
class Stretch:
    """Frames in which every relation is labelled, and which tracklet is which object there."""

    begin: int
    end: int
    assigned: tuple[tuple[int, int], ...]  # (index in `objects`, index in `tracklets`)


@dataclass(frozen=True, eq=False)
class Video:
    """`tracklets` are what a model sees; the fields after `fps` are the annotation, if any."""

    id: str
    width: int
    height: int
    frame_count: int
    tracklets: tuple[Tracklet, ...] = ()
    fps: float = DEFAULT_FPS
    objects: tuple[Tracklet, ...] = ()  # annotated tracks, cut at their gaps
    relations: tuple[Relation, ...] = ()  # between `objects`
    stretches: tuple[Stretch, ...] = ()
    # For a model whose predicates are not the annotation's own: those that it labels, and the
    # relations that it leaves open
    labelled: frozenset[str] | None = None
    doubtful: tuple[Relation, ...] = ()
    # When each frame begins, and the last ends, if the rate varies
    times: Sequence[float] = dataclasses.field(default=(), repr=False)

    def seconds(self, frame: int) -> float:
        """When a frame begins."""
        return self.times[frame] if frame < len(self.times) else frame / self.fps

    def placed(self, relation: Relation) -> Relation:
        begin, end = self.seconds(relation.begin), self.seconds(relation.end)
        return dataclasses.replace(relation, video=self.id, begin_s=begin, end_s=end)


@dataclass(frozen=True)
class Vocabulary:
    classes: tuple[str, ...]
    predicates: tuple[str, ...]

    @functools.cached_property
    def class_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.classes)}

    @functools.cached_property
    def predicate_index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.predicates)}

    def class_named(self, name: str) -> str | None:
        """Our name for a class, whatever its letter case; failing that, for a synonym of it."""
        if name in self.class_index:
            return name
        names = plain_name(name), *plain_name(name).split("/")
        return next((self._spellings[each] for each in names if each in self._spellings), None)

    @functools.cached_property
    def _spellings(self) -> dict[str, str]:
        known = {part: name for name in self.classes for part in plain_name(name).split("/")}
        known |= {plain_name(name): name for name in self.classes}
        others = {a: known[b] for group in SYNONYMS for a in group for b in group if b in known}
        return others | known


def plain_name(name: str) -> str:
    return "_".join(name.casefold().split())


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the commonest of those that differ from it only in case or spacing."""
    usual: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name != name.lower(), name)):
        usual.setdefault(plain_name(name), name.strip())
    spellings = {name: usual[plain_name(name)] for name in counts}
    if changed := [f"{name!r} as {each!r}" for name, each in spellings.items() if name != each]:
        note(f"taking {', '.join(changed)}")
    return spellings
