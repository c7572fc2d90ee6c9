import numpy as np

from vrdjax.frontend import kalman


def noise(height, position=(1 / 20, 5e-2), velocity=(1 / 160, 1e-5)):
    deviations = [
        [w * height, w * height, aspect, w * height] for w, aspect in (position, velocity)
    ]
    return np.diag(np.ravel(deviations) ** 2)


def test_the_four_small_filters_equal_the_8_by_8_one():
    values = np.random.default_rng(0).normal([100, 50, 0.5, 80], [3, 3, 0.02, 2], (9, 4))
    motion, seen = np.eye(8) + np.eye(8, k=4), np.eye(4, 8)
    mean, covariance = (
        np.append(values[0], [0] * 4),
        noise(values[0, 3], (1 / 10, 5e-2), (1 / 16, 1e-5)),
    )
    state = kalman.begin(values[:1])
    for value in values[1:]:
        mean, covariance = motion @ mean, motion @ covariance @ motion.T + noise(mean[3])
        spread = seen @ covariance @ seen.T + noise(mean[3], (1 / 20, 1e-1))[:4, :4]
        surprise, gain = value - mean[:4], covariance @ seen.T @ np.linalg.inv(spread)
        kalman.predict(state)
        np.testing.assert_allclose(
            kalman.distances(state, value[None]), surprise @ np.linalg.solve(spread, surprise)
        )
        mean, covariance = mean + gain @ surprise, covariance - gain @ spread @ gain.T
        state = kalman.corrected(state, value[None])
        np.testing.assert_allclose(state[:2].ravel(), mean)
