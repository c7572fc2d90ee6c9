import itertools

import numpy as np
import pytest
from PIL import Image

from vrdjax.structures import Relation, Tracklet
from vrdjax.viz.overlay import COVERED, Picture


@pytest.mark.parametrize("seed", range(5))
def test_labels_stay_in_the_frame_and_off_each_other(seed):
    corners = np.random.default_rng(seed).uniform(-20, [400, 220], (8, 2))
    tracks = [
        Tracklet("person", 0, np.array([[*at, *at + 60]]), id=k) for k, at in enumerate(corners)
    ]
    relations = [Relation(a, "next_to", b, 0, 1, 0.5) for a, b in itertools.permutations(tracks, 2)]
    picture = Picture(Image.new("RGB", (432, 240)))
    picture.draw(0, tracks, relations)
    covered = np.zeros((240, 432), int)
    for left, top, right, bottom in picture.labels:
        assert 0 <= left < right <= 432 and 0 <= top < bottom <= 240
        covered[top:bottom, left:right] += 1
    assert covered.max() == 1
    assert 0.05 < covered.mean() < COVERED + 0.02


def test_an_object_that_takes_no_part_is_faded():
    tracks = [Tracklet("dog", 0, np.array([[x, 60, x + 40, 160]]), id=1) for x in (20, 120, 300)]
    image = Image.new("RGB", (400, 200))
    Picture(image).draw(0, tracks, [Relation(tracks[0], "chase", tracks[1], 0, 1)])
    assert 0 < max(image.getpixel((300, 110))) < max(image.getpixel((20, 110))) / 2
