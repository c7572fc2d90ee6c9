"""vrdjax's weights and batches, for the PyTorch baseline."""

from typing import Any

import numpy as np
import torch

from benchmarks.baseline import Baseline
from benchmarks.baseline_names import torch_names
from vrdjax.tasks.relation.queries.head import Batch
from vrdjax.tasks.relation.task import RelationTask
from vrdjax.training.task import Weights


def baseline_of(task: RelationTask, weights: Weights) -> Baseline:
    vocabulary = task.vocabulary
    sizes = len(vocabulary.classes), len(vocabulary.predicates), task.metadata.appearance_dim
    model = Baseline(task.config.model, *sizes)
    model.load_state_dict({k: torch.tensor(v) for k, v in torch_names(task, weights).items()})
    return model


def to_torch(batch: Batch, device: str) -> Batch:
    """Padded no further than the batch's largest video."""

    def move(array: Any) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        return tensor if device == "cpu" else tensor.pin_memory().to(device, non_blocking=True)

    tracklets, targets = batch
    count = int(tracklets.valid.sum(-1).max())
    tracklets = tracklets._make(move(np.ascontiguousarray(x[:, :count])) for x in tracklets)
    if targets:
        most = int(targets.valid.sum(-1).max())
        targets = targets._replace(links=targets.links[..., :count])
        targets = targets._make(move(np.ascontiguousarray(x[:, :most])) for x in targets)
    return Batch(tracklets, targets)
