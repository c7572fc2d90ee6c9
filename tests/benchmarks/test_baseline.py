"""Our model against the paper written independently in PyTorch, whose outputs are stored.

`python -m tests.benchmarks.test_baseline` writes them again. It needs `make extras`.
"""

import pathlib
import tempfile

import jax
import numpy as np

import vrdjax
from benchmarks.baseline_names import torch_names
from tests.support import noisy_weights, task_for
from vrdjax.records.folder import Records
from vrdjax.training.batches import TrainingBatches
from vrdjax.training.state import AbstractModel
from vrdjax.training.step import gradients

STORED = pathlib.Path(__file__).with_name("baseline.npz")


def small_model(folder):
    vrdjax.prepare("vidor-shaped", folder / "records", count=4, appearance_dim=8)
    task = task_for(
        folder / "records", "vidor", model__dim=16, model__hidden_dim=24, model__word_dim=6
    )
    return task, noisy_weights(task), TrainingBatches(task, Records(folder / "records"))(0)


def in_pytorch(task, weights, batch):
    from benchmarks import baseline
    from benchmarks.baseline_bridge import baseline_of, to_torch

    model, (tracklets, targets) = baseline_of(task, weights), to_torch(batch, "cpu")
    outputs = model(tracklets)
    loss = baseline.loss(outputs, targets, tracklets.valid, task.config.loss)
    loss.backward()
    best = baseline.top_triplets([each.detach() for each in outputs], tracklets)
    scores = {f"scores/{k}": [score for _, score in found] for k, found in enumerate(best)}
    return {"loss": loss.item(), **scores, **{k: each.grad for k, each in model.named_parameters()}}


def test_equal_outputs_loss_and_gradients(tmp_path):
    task, weights, batch = small_model(tmp_path)
    abstract, theirs = AbstractModel(task), dict(np.load(STORED))
    grads, metrics, _ = jax.jit(lambda *inputs: gradients(task, abstract, *inputs))(weights, batch)
    triplets = jax.jit(lambda w, b: task.infer(abstract(w), b))(weights, batch)

    np.testing.assert_allclose(metrics["loss"], theirs.pop("loss"), rtol=1e-5)
    for k, scores in enumerate(triplets.score):
        np.testing.assert_allclose(
            scores[np.isfinite(scores)], theirs.pop(f"scores/{k}"), atol=1e-4
        )
    ours = torch_names(task, jax.device_get(grads))
    assert ours.keys() == theirs.keys()
    for name, gradient in theirs.items():
        np.testing.assert_allclose(ours[name], gradient, atol=1e-3, err_msg=name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        np.savez_compressed(STORED, **in_pytorch(*small_model(pathlib.Path(scratch))))
