"""A relation depends on what its two objects do then, and on nothing else. On generated scenes."""

import dataclasses

import numpy as np
import pytest
from vrdjax.data_prep.scenes import HEIGHT, WIDTH, generate

import vrdjax
from vrdjax.errors import InputError
from vrdjax.structures import Tracklet, Video

SEEDS = range(3)
THRESHOLD = 0.1


@pytest.fixture(scope="module", params=["everyday", "vidvrd-boxes"])
def model(request):
    return vrdjax.load(request.param)


def scene(seed, first_id=0):
    video = generate(seed, seed=5)
    return changed(video, lambda t: {"id": first_id + t.id, "appearance": None})


def changed(video, change, **fields):
    tracklets = tuple(dataclasses.replace(each, **change(each)) for each in video.tracklets)
    return dataclasses.replace(video, tracklets=tracklets, **fields)


def found(model, video, shift=0, threshold=THRESHOLD):
    relations = model.predict(video, threshold=threshold)
    return {(r.sentence, r.begin - shift, r.end - shift): r.score for r in relations}


@pytest.mark.parametrize("seed", SEEDS)
def test_clips_joined_in_one_video_keep_their_spans_and_scores(model, seed):
    rng, expected, tracklets, start = np.random.default_rng(seed), {}, [], 0
    for number in range(16):
        clip = scene(16 * seed + number, first_id=10 * number)
        expected |= found(model, clip, -start)
        tracklets += changed(clip, lambda t, start=start: {"begin": t.begin + start}).tracklets
        start += clip.frame_count + int(rng.integers(1000))
    assert expected
    assert found(model, Video("v", WIDTH, HEIGHT, start, tuple(tracklets))) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_crowd_gives_each_pair_what_it_gets_alone_in_any_order(model, seed):
    scenes = [scene(100 * seed + k, first_id=10 * k) for k in range(20)]
    crowd = [each for video in scenes for each in video.tracklets]
    together = found(model, Video("v", WIDTH, HEIGHT, 150, tuple(crowd)))
    backwards = found(model, Video("v", WIDTH, HEIGHT, 150, tuple(crowd[::-1])))
    assert backwards == pytest.approx(together, abs=1e-4)
    alone = {key: score for video in scenes for key, score in found(model, video).items()}
    assert {key: together.get(key) for key in alone} == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_detectors_confidence_changes_no_score(model, seed):
    doubtful = changed(scene(seed), lambda t: {"score": 0.6})
    assert found(model, doubtful, threshold=0.01) == found(model, scene(seed), threshold=0.01) != {}


@pytest.mark.parametrize("fps", [10, 60])
def test_the_frame_rate_changes_few_relations(model, fps):
    def resampled(tracklet):
        first, last = tracklet.begin * fps / 30, (tracklet.end - 1) * fps / 30
        frames = np.arange(np.ceil(first), last + 1e-6)
        boxes = [
            np.interp(frames * 30 / fps, range(*tracklet.span), side) for side in tracklet.boxes.T
        ]
        return {"begin": int(frames[0]), "boxes": np.transpose(boxes)}

    def is_like(one, other):
        shared = min(one.end_s, other.end_s) - max(one.begin_s, other.begin_s)
        whole = max(one.end_s, other.end_s) - min(one.begin_s, other.begin_s)
        return one.sentence == other.sentence and shared >= whole / 2

    kept = []
    for video in map(scene, range(30)):
        others = model.predict(changed(video, resampled, fps=fps), threshold=THRESHOLD)
        kept += [any(is_like(r, other) for other in others) for r in model.predict(video)]
    assert np.mean(kept) >= 0.9


@pytest.mark.parametrize("seed", SEEDS)
def test_a_brief_ride_in_a_long_video_is_found_and_timed(model, seed):
    begin = int(np.random.default_rng(seed).integers(500, 4500))
    travelled = 2.0 * np.clip(np.arange(5400) - begin, 0, 150)[:, None] * [1, 0, 1, 0]
    bicycle = travelled + np.array([100, 200, 210, 300])
    person = np.tile([560.0, 130, 620, 300], (5400, 1))
    person[begin : begin + 150] = travelled[begin : begin + 150] + np.array([125, 120, 185, 270])
    tracklets = Tracklet("person", 0, person, id=1), Tracklet("bicycle", 0, bicycle, id=2)
    (ride,) = model.predict(Video("v", WIDTH, HEIGHT, 5400, tracklets), predicates="ride")
    shared = min(ride.end, begin + 150) - max(ride.begin, begin)
    assert shared >= 0.5 * (max(ride.end, begin + 150) - min(ride.begin, begin))  # a match
    assert ride.begin_s == ride.begin / 30


def test_past_the_limit_on_objects_at_once_a_video_is_refused(model):
    crowd = tuple(Tracklet("person", 0, np.array([[0, 0, 9, 9]]), id=k) for k in range(1025))
    with pytest.raises(InputError, match="1,025 objects at once"):
        model.predict(Video("v", WIDTH, HEIGHT, 1, crowd))
