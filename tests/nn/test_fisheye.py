import cv2
import numpy as np
import pytest

from vrdjax.nn import images
from vrdjax.tasks.action.config import CameraConfig
from vrdjax.tasks.action.views import source_pixels

BOARD = 8, 6


def rectifying_map(camera, size, side):
    return np.array(source_pixels(camera, images.square_grid(side), np.array(size, np.float32)))


def opencv_map(camera, side):
    (fx, fy), (cx, cy) = camera.focal, camera.centre
    focal, middle = side / 2 / np.tan(np.radians(camera.view / 2)), (side - 1) / 2
    lens = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    pinhole = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
    maps = cv2.fisheye.initUndistortRectifyMap(
        lens, np.array(camera.distortion), np.eye(3), pinhole, (side, side), cv2.CV_32FC1
    )
    return np.dstack(maps)


@pytest.mark.parametrize("seed", range(4))
def test_rectification_equals_opencv(seed):
    rng = np.random.default_rng(seed)
    focal, centre = rng.uniform(300, 600, 2), rng.uniform(500, 1000, 2)
    distortion = rng.normal(0, [0.05, 0.02, 0.01, 0.002])
    camera = CameraConfig(True, rng.uniform(60, 160), 180, *map(tuple, (focal, centre, distortion)))
    assert np.abs(rectifying_map(camera, (1920, 1080), 101) - opencv_map(camera, 101)).max() < 0.01


def test_an_uncalibrated_lens_is_equidistant():
    camera, size = CameraConfig(True, view=90, field_of_view=180), np.array([301.0, 201.0])
    found = source_pixels(camera, np.array([[0.0, 0.0], [0.0, 1.0]]), size)
    np.testing.assert_allclose(found, [[150, 100], [150, 100 + 201 / 4]], atol=1e-3)


def test_sampling_equals_opencv():
    rng = np.random.default_rng(0)
    picture = rng.random((7, 9, 3), np.float32)
    points = (rng.integers(-64, 11 * 32, (20, 20, 2)) / 32).astype(np.float32)
    expected = cv2.remap(picture, points, None, cv2.INTER_LINEAR)
    np.testing.assert_allclose(images.sampled(picture[None], points)[0], expected, atol=1e-5)


def corners_in(picture):
    is_found, corners = cv2.findChessboardCorners(picture, BOARD)
    if not is_found:
        return None
    return cv2.cornerSubPix(picture, corners, (5, 5), (-1, -1), (3, 30, 0.01)).reshape(1, -1, 2)


def bend(corners):
    """The farthest that a corner is from its row's line, as a share of the row's length."""
    rows = corners.reshape(*BOARD[::-1], 2)
    rows = rows - rows.mean(axis=1, keepdims=True)
    along, across = np.einsum("rcx,rax->arc", rows, np.linalg.svd(rows)[2])
    return (np.abs(across).max(axis=1) / np.ptp(along, axis=1)).max()


def test_real_chessboard_rows_become_straight(real_data):
    pictures = [cv2.imread(str(file), 0) for file in sorted(real_data.glob("fisheye/*.jpg"))]
    found = [(each, corners) for each in pictures if (corners := corners_in(each)) is not None]
    board = np.mgrid[: BOARD[0], : BOARD[1], :1].T.reshape(1, -1, 3).astype(float)
    size, flags = pictures[0].shape[::-1], cv2.CALIB_RECOMPUTE_EXTRINSIC | cv2.CALIB_FIX_SKEW
    flags |= cv2.CALIB_USE_INTRINSIC_GUESS
    guess = np.array([[size[0] / 3, 0, size[0] / 2], [0, size[0] / 3, size[1] / 2], [0, 0, 1]])
    error, lens, distortion, *_ = cv2.fisheye.calibrate(
        [board] * len(found),
        [c.astype(float) for _, c in found],
        size,
        guess,
        np.zeros(4),
        flags=flags,
    )
    camera = CameraConfig(
        True, 140, 180, tuple(lens.diagonal()[:2]), tuple(lens[:2, 2]), tuple(distortion.ravel())
    )
    points = rectifying_map(camera, size, 1000)
    rectified = [np.uint8(images.sampled(each[..., None], points)[..., 0]) for each, _ in found]
    bends = [
        (bend(before), bend(after))
        for (_, before), after in zip(found, map(corners_in, rectified), strict=True)
        if after is not None
    ]
    difference, (before, after) = (
        np.abs(points - opencv_map(camera, 1000)).max(),
        np.mean(bends, axis=0),
    )
    print(f"{len(bends)} of {len(found)} boards: {before=:.2%} {after=:.2%} {difference=:.4f} px")
    assert error < 1 and difference < 0.1
    assert len(bends) >= 5 and after < 0.005 < 0.02 < before
