"""Making scores probabilities, and choosing a threshold, on the validation split."""

import numpy as np

from vrdjax.geometry import Floats, Mask, sigmoid
from vrdjax.tasks.relation.data.records import Calibration

LEAST_SCORE = 0.05  # of the relations that it is fitted to
PRIOR_WEIGHT = 2.0  # towards leaving scores as they are, so that a few videos cannot do much harm
NEAR_BEST = 0.99  # of the best F1; of the thresholds that reach it, the middle one is taken


def calibrated(scores: Floats, calibration: Calibration) -> Floats:
    return sigmoid(calibration.slope * _logit(scores) + calibration.shift)


def uncalibrated(probability: float, calibration: Calibration) -> float:
    return float(sigmoid((_logit(np.array(probability)) - calibration.shift) / calibration.slope))


def fitted(scores: Floats, hits: Mask, true_count: int) -> Calibration:
    """Platt scaling, by Newton's method; then the threshold with the best F1."""
    if not hits.any():
        return Calibration()
    inputs, unchanged = np.column_stack([_logit(scores), np.ones(len(scores))]), np.array([1.0, 0])
    line = unchanged
    for _ in range(50):
        predicted = sigmoid(inputs @ line)
        gradient = inputs.T @ (predicted - hits) + PRIOR_WEIGHT * (line - unchanged)
        curvature = (inputs.T * predicted * (1 - predicted)) @ inputs + PRIOR_WEIGHT * np.eye(2)
        line = line - np.linalg.solve(curvature, gradient).clip(-0.25, 0.25)
    scaling = Calibration(*line.round(3).tolist()) if line[0] > 0.25 else Calibration()
    thresholds = np.arange(5, 96) / 100
    is_kept = calibrated(scores, scaling) >= thresholds[:, None]
    f1 = 2 * (is_kept & hits).sum(axis=1) / (is_kept.sum(axis=1) + true_count)
    good = thresholds[f1 >= NEAR_BEST * f1.max()]
    return Calibration(scaling.slope, scaling.shift, float(good[len(good) // 2]))


def _logit(probability: Floats) -> Floats:
    probability = probability.astype(float).clip(1e-9, 1 - 1e-6)
    return np.log(probability / (1 - probability))
