import numpy as np
import pytest
from scipy.signal import correlate

from vrdjax.nn.winograd import winograd


@pytest.mark.parametrize("size", [(1, 1), (4, 8), (7, 13)])
def test_it_is_the_padded_convolution(size):
    rng = np.random.default_rng(0)
    x, kernel = (rng.normal(size=s).astype(np.float32) for s in [(2, *size, 5), (3, 3, 5, 2)])
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)])
    expected = [correlate(padded, kernel[None, ..., k], "valid") for k in range(2)]
    np.testing.assert_allclose(winograd(x, kernel), np.concatenate(expected, -1), atol=1e-4)
