import dataclasses

import numpy as np
import pytest
from vrdjax.data_prep.scenes import generate

from tests.support import noisy_weights, task_for
from vrdjax.tasks.relation.batch import MOTION_SCALE
from vrdjax.tasks.relation.head import Request
from vrdjax.tasks.relation.queries.triplets import Triplets, to_relations
from vrdjax.training.inference import Predictor

VIDEO = next(video for video in map(generate, range(99)) if len(video.tracklets) == 4)


@pytest.fixture(scope="module")
def predictor(scenes):
    task = task_for(scenes, model__dim=16, model__hidden_dim=16)
    return Predictor(task, noisy_weights(task))


def predicted(predictor, videos, rows=4, bucket=4):
    head, vocabulary = predictor.task.head, predictor.task.vocabulary
    examples = [head.inference_example(each) for each in (videos * rows)[:rows]]
    outputs, request = (
        predictor(head.collate(examples, bucket)),
        Request(1, set(vocabulary.predicates), True),
    )
    return [
        to_relations(video, Triplets(*(each[row] for each in outputs)), vocabulary, request).ranking
        for row, video in enumerate(videos)
    ]


def scores(predictor, videos, bucket=4):
    relations = predicted(predictor, videos, bucket=bucket)[0]
    assert len(relations) >= 10
    return {(r.subject.id, r.predicate, r.object.id, r.begin, r.end): r.score for r in relations}


def test_padding_changes_nothing(predictor):
    assert scores(predictor, [VIDEO], 9) == pytest.approx(scores(predictor, [VIDEO]), abs=1e-5)


def test_the_order_of_tracklets_changes_nothing(predictor):
    reordered = dataclasses.replace(VIDEO, tracklets=VIDEO.tracklets[::-1])
    assert scores(predictor, [reordered]) == pytest.approx(scores(predictor, [VIDEO]), abs=1e-5)


def test_other_videos_change_nothing(predictor):
    videos = [VIDEO, *map(generate, range(100, 107))]
    relations = predicted(predictor, videos, rows=8)[0]
    assert [r.score for r in relations] == pytest.approx(
        list(scores(predictor, [VIDEO]).values()), abs=1e-5
    )


def test_a_video_with_one_tracklet_or_none_has_no_relation(predictor):
    videos = [dataclasses.replace(VIDEO, tracklets=VIDEO.tracklets[:count]) for count in (0, 1)]
    assert predicted(predictor, videos) == [[], []]


def test_motion_is_equation_1_and_depends_on_no_other_tracklet(predictor):
    boxes = np.arange(17.0)[:, None] ** 2 + [0, 0, 9, 9]
    ours = dataclasses.replace(VIDEO.tracklets[0], begin=0, boxes=boxes)
    video = dataclasses.replace(VIDEO, width=1, height=1, tracklets=(ours, *VIDEO.tracklets))
    spatial = predictor.task.head.inference_example(video).tracklets.spatial[0]
    np.testing.assert_allclose(spatial[:, :4], boxes[1::2])
    motion = np.diff(boxes, axis=0).reshape(8, 2, 4).mean(axis=1)
    np.testing.assert_allclose(spatial[:, 4:], motion * MOTION_SCALE)
