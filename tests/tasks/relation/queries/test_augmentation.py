import numpy as np

from vrdjax.structures import Relation, Stretch, Tracklet, Video, Vocabulary
from vrdjax.tasks.relation.config import AugmentConfig
from vrdjax.tasks.relation.queries.augmentation import training_clip
from vrdjax.tasks.relation.queries.targets import clip_targets
from vrdjax.tasks.relation.words import mirror_image

VOCABULARY = Vocabulary(("dog",), ("bite", "walk_left", "walk_right"))
DOGS = tuple(Tracklet("dog", 0, np.tile([x, 0.0, x + 10, 10], (100, 1))) for x in (5, 50, 70))
RELATIONS = (
    Relation(DOGS[0], "walk_left", DOGS[1], 20, 40),
    Relation(DOGS[0], "walk_left", DOGS[1], 30, 50),
    Relation(DOGS[1], "bite", DOGS[0], 40, 60),
    Relation(DOGS[2], "bite", DOGS[0], 20, 60),
    Relation(DOGS[0], "bite", DOGS[1], 80, 90),
)
VIDEO = Video("v", 100, 100, 100, DOGS[:2], 30, DOGS, RELATIONS)
STRETCH = Stretch(20, 60, ((0, 0), (1, 1)))
RNG = np.random.default_rng(0)


def test_targets_are_the_stretchs_merged_relations_that_have_tracklets():
    clip = training_clip(VIDEO, STRETCH, VOCABULARY, AugmentConfig(), RNG)
    assert [each.span for each in clip.video.tracklets] == [(20, 60)] * 2
    targets = clip_targets(clip, 8, RNG)
    assert targets.predicate.tolist() == [1, 0]
    assert targets.span.tolist() == [[0, 0.75], [0.5, 1]]
    assert targets.links.argmax(axis=-1).tolist() == [[0, 1], [1, 0]]
    assert clip_targets(clip, 1, RNG).stands_for.tolist() == [2]


def test_mirroring_swaps_left_and_right():
    clip = training_clip(VIDEO, STRETCH, VOCABULARY, AugmentConfig(mirror=1), RNG)
    assert [label.predicate for label in clip.labels] == [2, 0, 0]
    assert clip.video.tracklets[0].boxes[0].tolist() == [85, 0, 95, 10]
    names = ["leftOf", "to the Right", "upright", "frighten", "TURN_LEFT"]
    assert list(map(mirror_image, names)) == [
        "rightOf",
        "to the Left",
        "upright",
        "frighten",
        "TURN_RIGHT",
    ]
