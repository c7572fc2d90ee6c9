import numpy as np

from vrdjax.structures import Relation, Track, Tracklet, Vocabulary, merged_relations

BOXES = np.array([[0, 0, 10, 10], [2, 0, 12, 10], [8, 0, 18, 10]], float)


def test_a_track_is_cut_or_filled_at_its_gaps():
    track = Track("dog", np.array([4, 5, 8]), BOXES, appearance=np.array([[0.0], [0.0], [7.0]]))
    assert [piece.filled().span for piece in track.pieces()] == [(4, 6), (8, 9)]
    filled = track.filled()
    assert filled.span == (4, 9)
    assert filled.boxes[:, 0].tolist() == [0, 2, 4, 6, 8]
    assert filled.appearance[:, 0].tolist() == [0, 0, 0, 7, 7]  # zeros are features, not gaps


def test_cropping_keeps_the_appearance_of_those_frames():
    tracklet = Tracklet("dog", 10, np.zeros((40, 4)), appearance=np.arange(4.0)[:, None])
    cropped = tracklet.cropped(30, 99)
    assert cropped.span == (30, 50)
    assert cropped.appearance[:, 0].tolist() == [2, 2, 3, 3]


def test_only_instances_of_one_pair_and_predicate_merge():
    dog, cat = Tracklet("dog", 0, np.zeros((90, 4))), Tracklet("cat", 0, np.zeros((90, 4)))
    spans = [(dog, "chase", cat, 0, 30), (dog, "chase", cat, 15, 45), (cat, "chase", dog, 30, 60)]
    merged = merged_relations(Relation(*each) for each in spans)
    assert [(r.subject.category, r.begin, r.end) for r in merged] == [
        ("dog", 0, 45),
        ("cat", 30, 60),
    ]


def test_class_names_meet_whatever_their_case():
    vocabulary = Vocabulary(("domestic_cat",), ())
    assert vocabulary.class_named(" Domestic Cat") == "domestic_cat"
    assert vocabulary.class_named("lion") is None
