"""deepSORT's constant-velocity Kalman filter, for all tracks at once.

The state is centre, aspect ratio and height, with their velocities. Every noise is diagonal, so
the 8 x 8 filter falls apart into four 2 x 2 ones, and needs no matrix algebra.
"""

import numpy as np

from vrdjax.geometry import Boxes, Floats

# A state is [5, track, 4]: these five, for each of the four measured quantities.
MEAN, VELOCITY, VARIANCE, COVARIANCE, VELOCITY_VARIANCE = range(5)

POSITION_NOISE, VELOCITY_NOISE = 1 / 20, 1 / 160  # of the height
ASPECT_NOISE = 0.05  # deepSORT's 0.01 is for pedestrians, whose shape hardly changes
GATE = 9.4877  # chi-squared with 4 degrees of freedom, at 95%

_BY_HEIGHT, _IS_ASPECT = np.array([1.0, 1, 0, 1]), np.array([0.0, 0, 1, 0])


def measured(boxes: Boxes) -> Floats:
    values = np.empty(boxes.shape)
    size = np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    values[:, :2] = (boxes[:, :2] + boxes[:, 2:]) / 2
    values[:, 2], values[:, 3] = size[:, 0] / size[:, 1], size[:, 1]
    return values


def boxes_of(mean: Floats) -> Boxes:
    half = np.abs(mean[:, 3:]) / 2 * (1, 1)
    half[:, 0] *= np.abs(mean[:, 2])
    return np.concatenate([mean[:, :2] - half, mean[:, :2] + half], axis=1)


def _variance(mean: Floats, of_height: float, of_aspect: float) -> Floats:
    return (mean[:, 3:] * of_height * _BY_HEIGHT + of_aspect * _IS_ASPECT) ** 2


def begin(values: Floats) -> Floats:
    state = np.zeros((5, *values.shape))
    state[MEAN] = values
    state[VARIANCE] = _variance(values, 2 * POSITION_NOISE, ASPECT_NOISE)
    state[VELOCITY_VARIANCE] = _variance(values, 10 * VELOCITY_NOISE, 1e-5)
    return state


def predict(state: Floats) -> None:
    """One frame on, in place."""
    mean, velocity, variance, covariance, velocity_variance = state
    variance += 2 * covariance + velocity_variance + _variance(mean, POSITION_NOISE, ASPECT_NOISE)
    covariance += velocity_variance
    velocity_variance += _variance(mean, VELOCITY_NOISE, 1e-5)
    mean += velocity


def _spread(state: Floats) -> Floats:
    return state[VARIANCE] + _variance(state[MEAN], POSITION_NOISE, 1e-1)


def distances(state: Floats, values: Floats) -> Floats:
    """[track, measurement]: squared Mahalanobis distances."""
    squared: Floats = ((values - state[MEAN, :, None]) ** 2 / _spread(state)[:, None]).sum(axis=-1)
    return squared


def corrected(state: Floats, values: Floats) -> Floats:
    """With one measurement a track."""
    mean, velocity, variance, covariance, velocity_variance = state
    gain, velocity_gain = state[[VARIANCE, COVARIANCE]] / _spread(state)
    surprise = values - mean
    return np.array(
        [
            mean + gain * surprise,
            velocity + velocity_gain * surprise,
            variance * (1 - gain),
            covariance * (1 - gain),
            velocity_variance - velocity_gain * covariance,
        ]
    )
