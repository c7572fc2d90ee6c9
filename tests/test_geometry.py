import numpy as np

from vrdjax.geometry import iou, merge_spans, viou


def pixels(boxes, begin):
    return {
        (frame, x, y)
        for frame, (x1, y1, x2, y2) in enumerate(boxes.astype(int), begin)
        for x in range(x1, x2 + 1)
        for y in range(y1, y2 + 1)
    }


def random_boxes(rng):
    corner = rng.integers(0, 8, (rng.integers(1, 6), 2))
    return np.hstack([corner, corner + rng.integers(0, 8, corner.shape)]).astype(float)


def test_viou_and_iou_count_pixels():
    rng = np.random.default_rng(0)
    for _ in range(100):
        first, second, begin = random_boxes(rng), random_boxes(rng), int(rng.integers(6))
        a, b = pixels(first, 2), pixels(second, begin)
        assert viou(first, 2, second, begin) == len(a & b) / len(a | b)
        a, b = pixels(first[:1], 0), pixels(second[:1], 0)
        assert iou(first[0], second[0]) == len(a & b) / len(a | b)


def test_a_span_inside_another_does_not_shorten_it():
    assert merge_spans([(0, 100), (10, 20)]) == [(0, 100)]


def test_touching_spans_merge_and_others_do_not():
    assert merge_spans([(30, 60), (61, 70), (0, 30)]) == [(0, 60), (61, 70)]
