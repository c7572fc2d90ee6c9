import jax
import numpy as np
import pytest

from vrdjax.tasks.reid.loss import circle_loss, triplet_loss
from vrdjax.tasks.reid.model import shuffled_parts

FEATURES = np.random.default_rng(0).normal(3, 1, (7, 5)).astype(np.float32)
IDENTITIES = np.array([0, 0, 0, 1, 1, 1, 2])


def pairs(anchor):
    others = [k for k in range(7) if k != anchor]
    return ([k for k in others if same == (IDENTITIES[k] == IDENTITIES[anchor])] for same in (1, 0))


def test_triplet_is_the_soft_margin_of_the_hardest_pair():
    found = triplet_loss(FEATURES, IDENTITIES)
    for anchor in range(6):
        near, far = (np.linalg.norm(FEATURES[k] - FEATURES[anchor], axis=1) for k in pairs(anchor))
        assert found[anchor] == pytest.approx(np.log1p(np.exp(near.max() - far.min())), rel=1e-4)
    assert found[6] == 0


def test_circle_is_the_literal_equation():
    found, m = circle_loss(FEATURES, IDENTITIES, 0.25, 16), 0.25
    unit = FEATURES / np.linalg.norm(FEATURES, axis=1, keepdims=True)
    for anchor in range(6):
        sp, sn = (unit[k] @ unit[anchor] for k in pairs(anchor))
        pull = np.exp(-16 * (1 + m - sp).clip(0) * (sp - 1 + m)).sum()
        push = np.exp(16 * (sn + m).clip(0) * (sn - m)).sum()
        assert found[anchor] == pytest.approx(np.log1p(pull * push), rel=1e-4)
    assert found[6] == 0


def test_identical_pictures_have_finite_gradients():
    def total(x):
        return (triplet_loss(x, IDENTITIES) + circle_loss(x, IDENTITIES, 0.25, 64)).sum()

    assert np.isfinite(jax.jit(jax.grad(total))(FEATURES[IDENTITIES])).all()


def test_parts_are_transreids_shift_and_shuffle():
    expected = np.roll(np.arange(24), -5).reshape(2, 12).T.reshape(4, 6)
    np.testing.assert_array_equal(shuffled_parts(24, 4), expected)
    assert set(shuffled_parts(11, 4).ravel()) == set(range(11))
