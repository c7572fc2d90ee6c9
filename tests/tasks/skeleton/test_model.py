import functools

import jax
import numpy as np
import pytest
from flax import nnx
from scipy.spatial.transform import Rotation

from vrdjax.tasks.skeleton.config import AugmentConfig
from vrdjax.tasks.skeleton.data.graphs import GRAPHS, Graph
from vrdjax.tasks.skeleton.model import GraphConvolution, TemporalConvolution, scale_graphs
from vrdjax.tasks.skeleton.poses import Body, Poses, resampled
from vrdjax.tasks.skeleton.streams import stream_of
from vrdjax.tasks.skeleton.task import mixed

CHAIN = Graph(3, ((0, 1), (1, 2)))


def linear():
    return functools.partial(nnx.Linear, use_bias=False, rngs=nnx.Rngs(0))


def random(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_streams():
    joints = np.array([[[0, 2, 0], [0, 1, 0], [3, 1, 0]], [[1, 2, 0], [1, 1, 0], [1, 0, 0]]], float)
    assert stream_of(joints, "bone", CHAIN)[0].tolist() == [[0, 1, 0], [0, 1, 0], [3, 0, 0]]
    assert stream_of(joints, "velocity", CHAIN)[0].tolist() == [[0, 0, 0], [1, 0, 0], [-3, -1, 0]]
    np.testing.assert_allclose(stream_of(joints, "angular", CHAIN)[:, 1, -1], [1, 2], atol=1e-6)


@pytest.mark.parametrize("name", GRAPHS)
def test_angles_ignore_the_view(name):
    joints = random(2, GRAPHS[name].joints, 3)
    moved = 3 * joints @ Rotation.from_rotvec([1, 2, 3]).as_matrix() + 5
    angles = jax.jit(lambda x: stream_of(x, "angular", GRAPHS[name]))
    np.testing.assert_allclose(angles(joints), angles(moved), atol=1e-4)
    assert np.array(angles(joints)).std(axis=0).max(axis=0).min() > 0.05


def test_normalising_ignores_place_size_heading_and_empty_frames():
    body, people = Body(GRAPHS["ntu"], True), random(2, 6, 25, 3)
    moved = 40 * people @ Rotation.from_rotvec([0, 2, 0]).as_matrix() + 7
    moved = np.insert(moved, [0, 3], np.nan, axis=1)
    first, second = (body.facing_front(body.normalised(each)) for each in (people, moved))
    np.testing.assert_allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("missing", [0.2, 0.9, 0.99, 1])
def test_any_share_of_missing_joints_gives_finite_poses(missing):
    people = random(1, 9, 17, 3)
    people[np.random.default_rng(1).random(people.shape[:3]) < missing] = np.nan
    assert np.isfinite(resampled(Body(GRAPHS["coco"], False).normalised(people), 4)).all()


def test_a_gap_is_interpolated():
    whole = random(1, 1, 3, 3) + np.arange(5)[:, None, None]
    gapped, body = whole.copy(), Body(CHAIN, True)
    gapped[0, 1:3, 2] = np.nan
    np.testing.assert_allclose(body.normalised(gapped), body.normalised(whole), atol=1e-5)


def test_a_flat_body_turns_in_its_plane_and_a_mirror_swaps_its_sides():
    body, people = Body(GRAPHS["coco"], False), random(1, 2, 17, 3) * [1, 1, 0]
    turned = body.augmented(people, AugmentConfig(rotation=90, scale=0), np.random.default_rng(0))
    assert not turned[..., 2].any() and np.abs(turned - people).max() > 0.1
    np.testing.assert_allclose(*(np.linalg.norm(each, axis=-1) for each in (turned, people)))
    mirrored = body.augmented(people, AugmentConfig(0, 0, 0, mirror=1), np.random.default_rng(0))
    np.testing.assert_allclose(mirrored[:, :, 9], people[:, :, 10] * [-1, 1, 1])


def test_mixup_blends_in_the_shares_that_it_reports():
    joints = np.arange(400.0).reshape(400, 1, 1, 1, 1)
    poses, shares = mixed(0.7, Poses(joints, np.ones((400, 1), bool)), np.arange(400))
    np.testing.assert_allclose(
        poses.joints.ravel()[1:], (np.arange(400) - 1 + shares)[1:], atol=1e-3
    )
    assert shares.min() >= 0.5 and 0.6 < (shares < 1).mean() < 0.8


def test_the_graph_convolution_is_the_literal_sum():
    layer, x = GraphConvolution(3, 4, scale_graphs(CHAIN, 2, 2), linear()), random(1, 5, 3, 3)
    layer.refinement[...] += 0.7
    values, keys, total = (
        np.array(layer.values(x)[0]),
        layer.query_key(x[0].mean(0)),
        np.zeros((5, 3, 4)),
    )
    graphs = [np.eye(3), np.array([[0, 1, 0], [0.5, 0, 0.5], [0, 1, 0]])]
    for channel, i, j in np.ndindex(4, 3, 3):
        g = channel // 2
        weight = graphs[g][i, j] + 0.7 * np.tanh(keys[i, g] - keys[j, 2 + g])
        total[:, i, channel] += weight * values[:, j, channel]
    np.testing.assert_allclose(layer(x)[0], layer.output(total), atol=1e-5)


@pytest.mark.parametrize("stride", [1, 2])
def test_the_temporal_filters_are_dilated_convolutions(stride):
    layer, x = TemporalConvolution(8, stride, linear()), random(2, 7, 3, 8)
    found, hidden = layer(x), jax.nn.relu(layer.mix(x))
    for k, dilation in enumerate([1, 2]):
        kernel, part = layer.filters[k].kernel[...].reshape(5, 1, 2, 2), slice(2 * k, 2 * k + 2)
        expected = jax.lax.conv_general_dilated(
            hidden[..., part],
            kernel,
            (stride, 1),
            [(2 * dilation,) * 2, (0, 0)],
            None,
            (dilation, 1),
            ("NHWC", "HWIO", "NHWC"),
        )
        np.testing.assert_allclose(found[..., part], expected, atol=1e-5)
