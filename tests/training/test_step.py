import jax
import numpy as np
import pytest
from jax.sharding import AbstractMesh, AxisType

from tests.support import noisy_weights, task_for
from vrdjax.records.folder import Records
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.distributed import make_mesh
from vrdjax.training.state import AbstractModel, blank_state
from vrdjax.training.step import gradients, make_step

# As many queries as the paper has, so that the matcher's operands are large enough to deadlock.
SETTINGS = {"model__dim": 16, "model__hidden_dim": 16, "model__anchor_centres": 48}


def first_step(scenes, devices, **overrides):
    task = task_for(scenes, **SETTINGS, **overrides)
    abstract, batch = AbstractModel(task), TrainingBatches(task, Records(scenes))(0)
    state = blank_state(task, abstract)._replace(weights=noisy_weights(task))
    step = make_step(task, abstract, make_mesh(jax.devices()[:devices]))
    return lambda change=lambda batch: batch: jax.device_get(step(state, change(batch))), state


@pytest.fixture(scope="module")
def on_one_device(scenes):
    return first_step(scenes, 1)


@pytest.mark.parametrize("accumulate", [1, 2])
@pytest.mark.slow
def test_four_devices_give_the_loss_and_gradients_of_one(scenes, on_one_device, accumulate):
    (expected, theirs), (found, ours) = (
        on_one_device[0](),
        first_step(scenes, 4, train__accumulate=accumulate)[0](),
    )
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-5), ours, theirs)
    moments = [state.optimizer[1][0].mu for state in (found, expected)]  # a tenth of them
    assert max(np.abs(each).max() for each in moments[0].values()) > 1e-2
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-6), *moments)


def test_the_form_for_a_gpu_gives_the_same_step(scenes, on_one_device, monkeypatch):
    expected, theirs = on_one_device[0]()
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    found, ours = first_step(scenes, 1, dtype="float32")[0]()
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-5), ours, theirs)
    moments = [state.optimizer[1][0].mu for state in (found, expected)]
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-6), *moments)


def test_a_nan_reaches_neither_the_weights_nor_the_optimizer(on_one_device):
    def poisoned(batch):
        spatial = batch.tracklets.spatial.copy()
        spatial[3, 0] = np.nan
        return batch._replace(tracklets=batch.tracklets._replace(spatial=spatial))

    step, before = on_one_device
    after, metrics = step(poisoned)
    assert metrics["skipped_steps"] == 1
    jax.tree.map(np.testing.assert_array_equal, after[:2], before[:2])


def test_the_step_lowers_for_a_tpu_pod(scenes, monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: "tpu")
    task = task_for(scenes, "vidor", train__batch_size=32, loss__matcher="device", dtype="bfloat16")
    abstract, batch = AbstractModel(task), TrainingBatches(task, Records(scenes)).shapes(32)
    mesh = AbstractMesh((32,), ("batch",), (AxisType.Auto,))
    traced = make_step(task, abstract, mesh).trace(blank_state(task, abstract), batch)
    assert "num_partitions = 32" in traced.lower(lowering_platforms=("tpu",)).as_text()


@pytest.mark.parametrize("pooling", ["max", "average"])
def test_without_the_span_loss_only_average_pooling_moves_the_slots(scenes, pooling):
    task = task_for(scenes, model__dim=8, model__roi_pooling=pooling, loss__span_weight=0.0)
    abstract, batch = AbstractModel(task), TrainingBatches(task, Records(scenes))(0)
    grads, *_ = jax.jit(lambda *inputs: gradients(task, abstract, *inputs))(
        noisy_weights(task), batch
    )
    assert (np.abs(grads["decoder/layers/offsets/second/bias"]).max() > 0) == (pooling == "average")
