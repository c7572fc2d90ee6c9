"""Our model against the paper written independently in PyTorch."""

import jax
import numpy as np
import pytest

import vrdjax
from tests.support import noisy_weights, task_for
from vrdjax.records.folder import Records
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.state import Blueprint
from vrdjax.training.step import gradients


def test_equal_outputs_loss_and_gradients(tmp_path):
    pytest.importorskip("torch", reason="`make extras` installs PyTorch")
    from benchmarks import baseline
    from benchmarks.baseline_bridge import baseline_of, to_torch, torch_names

    vrdjax.prepare("vidor-shaped", tmp_path / "records", count=4, appearance_dim=8)
    sizes = {"model__dim": 16, "model__hidden_dim": 24, "model__word_dim": 6}
    task = task_for(tmp_path / "records", "vidor", **sizes)
    blueprint, weights = Blueprint(task), noisy_weights(task)
    batch = TrainingBatches(task, Records(tmp_path / "records"))(0)
    grads, metrics, _ = jax.jit(lambda *inputs: gradients(task, blueprint, *inputs))(weights, batch)
    triplets = jax.jit(lambda w, b: task.infer(blueprint(w), b))(weights, batch)

    model, (tracklets, _, targets) = baseline_of(task, weights), to_torch(batch, "cpu")
    outputs = model(tracklets)
    loss = baseline.loss(outputs, targets, tracklets.valid, task.config.loss)
    loss.backward()
    assert float(metrics["loss"]) == pytest.approx(loss.item(), rel=1e-5)
    ours = torch_names(task, jax.device_get(grads))
    for name, parameter in model.named_parameters():
        np.testing.assert_allclose(ours[name], parameter.grad, atol=1e-3, err_msg=name)
    theirs = baseline.top_triplets([each.detach() for each in outputs], tracklets)
    for scores, found in zip(triplets.score, theirs, strict=True):
        np.testing.assert_allclose(scores[np.isfinite(scores)], [s for _, s in found], atol=1e-4)
