import jax
import numpy as np
import pytest
from scipy.special import softmax

from vrdjax.nn import images
from vrdjax.nn.convolution import GeM
from vrdjax.nn.losses import cross_entropy
from vrdjax.nn.normalisation import BatchNorm
from vrdjax.nn.transformer import MASKED


def keys():
    return jax.random.split(jax.random.key(0), 200)


@pytest.mark.parametrize(("smoothing", "focus"), [(0, 0), (0.2, 0), (0, 2), (0.1, 0.5)])
def test_cross_entropy_is_the_literal_sum_over_open_choices(smoothing, focus):
    logits = np.array([0.3, -1.2, 2.0], np.float32)
    probabilities, targets = softmax(logits), smoothing / 3 + (1 - smoothing) * np.eye(3)[1]
    expected = -(targets * (1 - probabilities) ** focus * np.log(probabilities)).sum()
    found = cross_entropy(np.insert(logits, 0, MASKED)[None], np.array([2]), smoothing, focus)
    assert found[0] == pytest.approx(expected, rel=1e-5)


def test_a_certain_answer_has_a_finite_focal_gradient():
    grad = jax.grad(lambda x: cross_entropy(x, np.array([0]), 0, 0.5)[0])(np.array([[99.0, 0]]))
    assert np.isfinite(grad).all()


def test_gem_is_the_cubic_mean_at_first():
    x = np.random.default_rng(0).random((2, 3, 4, 5), np.float32)
    np.testing.assert_allclose(GeM()(x), np.cbrt((x**3).mean(axis=(1, 2))), rtol=1e-5)


def test_normalising_by_batch_and_by_instance():
    x = np.random.default_rng(0).normal(np.arange(6)[:, None, None, None], 2, (6, 4, 5, 3))
    norm = BatchNorm(3, by_instance=1)
    found = norm(x.astype(np.float32), training=True)
    for channels, axes in [(slice(1), (1, 2)), (slice(1, 3), (0, 1, 2))]:
        expected = (x - x.mean(axes, keepdims=True)) / x.std(axes, keepdims=True)
        np.testing.assert_allclose(found[..., channels], expected[..., channels], atol=1e-4)
    mean, variance = 0.1 * x.mean((0, 1, 2)), 0.9 + 0.1 * x.var((0, 1, 2))
    later = norm(x.astype(np.float32), training=False)
    np.testing.assert_allclose(later[..., 1:], ((x - mean) / variance**0.5)[..., 1:], atol=1e-4)


def test_erasing_takes_a_box_of_the_stated_area_at_the_stated_chance():
    erased = jax.jit(jax.vmap(lambda key: images.erased(key, np.ones((60, 60, 3)), 0.5)))(keys())
    areas = (np.array(erased) < 1).mean(axis=(1, 2, 3))
    assert 0.4 < (areas > 0).mean() < 0.6
    assert 0.015 < areas[areas > 0].min() < 0.05 and 0.28 < areas.max() < 0.36


def test_shifting_reaches_every_offset_within_the_pad():
    picture = np.zeros((9, 9, 3), np.float32)
    picture[4, 4] = 1
    moved = jax.jit(jax.vmap(lambda key: images.shifted(key, picture, 2)))(keys())
    np.testing.assert_array_equal(moved.any(axis=(0, 3)), np.pad(np.ones((5, 5), bool), 2))


def test_a_clips_frames_get_the_same_colours():
    clip = np.random.default_rng(0).random((1, 4, 4, 3), np.float32).repeat(2, axis=0)
    first, second = images.colour_jittered(keys()[0], clip, 0.4, 0.1)
    np.testing.assert_array_equal(first, second)
    assert np.abs(first - clip[0]).max() > 0.02
    np.testing.assert_allclose(images.colour_jittered(keys()[0], clip, 0), clip, atol=1e-6)
