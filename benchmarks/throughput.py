"""Videos a second, from records on disk. Each function runs in a process of its own."""

import os
import time
from collections.abc import Callable, Iterable
from typing import Any

import vrdjax
from vrdjax.records.folder import Records
from vrdjax.records.loader import prefetch, worker_threads


def rate(videos: Callable[[], Iterable[int]]) -> float:
    start = time.perf_counter()
    return sum(videos()) / (time.perf_counter() - start)


def hardware() -> str:
    import jax

    from vrdjax.backend import product_dtype

    device = jax.devices()[0].device_kind
    return f"{device}, {os.cpu_count()} cores, products in {product_dtype()}, jax {jax.__version__}"


def our_prediction(model: str, records: str) -> Callable[[], float]:
    """The first pass compiles."""
    vrdjax.tune_process(reuse_memory=False)
    loaded = vrdjax.load(model)
    return lambda: rate(
        lambda: (1 for _ in loaded.predict_records(records, "train", challenge=True))
    )


def _baseline(export: str, compiled: bool) -> tuple[Any, Any, str]:
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import torch

    from benchmarks.baseline_bridge import baseline_of
    from vrdjax.api.model import load_member

    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")  # TF32
    device = "cuda" if torch.cuda.is_available() else "cpu"
    member = load_member(export)
    task, weights = member.task, jax.device_get(member.weights)
    model = baseline_of(task, weights).to(device)
    for layer in [*model.encoder, *model.decoder] if compiled else ():
        layer.compile(dynamic=True)
    return task, model, device


def baseline_training(export: str, records: str, steps: int, compiled: bool) -> Callable[[], float]:
    """On the first `steps` of our own batches, already in memory. The first pass compiles."""
    task, model, device = _baseline(export, compiled)
    import torch

    from benchmarks import baseline
    from benchmarks.baseline_bridge import to_torch
    from vrdjax.training.batches import TrainingBatches

    batches = TrainingBatches(task, Records(records))
    optimizer = torch.optim.Adam(model.parameters(), task.config.train.learning_rate, fused=True)

    def train(count: int) -> Iterable[int]:
        threads = worker_threads()
        for tracklets, targets in prefetch(
            lambda step: to_torch(batches(step), device), range(count), threads, 2 * threads
        ):
            loss = baseline.loss(model(tracklets), targets, tracklets.valid, task.config.loss)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), task.config.train.clip_norm)
            optimizer.step()
            yield len(tracklets.valid)
        loss.item()

    for step in range(steps):
        batches(step)
    return lambda: rate(lambda: train(steps))


def baseline_prediction(export: str, records: str, compiled: bool) -> Callable[[], float]:
    """With our reader and our batches of like sizes. The first pass compiles."""
    task, model, device = _baseline(export, compiled)
    import torch

    from benchmarks import baseline
    from benchmarks.baseline_bridge import to_torch
    from vrdjax.structures import Relation
    from vrdjax.training import inference

    def collate(batch: Any) -> Any:
        videos, _, bucket = batch
        arrays = task.collate([task.head.inference_example(video) for video in videos], bucket)
        return videos, to_torch(arrays, device).tracklets

    def relation(video: Any, triplet: Any, score: float) -> Relation:
        subject, target = video.tracklets[triplet[0]], video.tracklets[triplet[2]]
        span = max(subject.begin, target.begin), min(subject.end, target.end)
        return Relation(subject, task.vocabulary.predicates[triplet[1]], target, *span, score)

    def predict(split: str) -> Iterable[int]:
        items = inference.read_items(task, Records(records), split, annotated=False)
        batches = inference.like_sized(items, task.head.size, task.config.data)
        for videos, tracklets in prefetch(collate, batches, worker_threads(), 4):
            with torch.inference_mode():
                found = baseline.top_triplets(model(tracklets), tracklets)
            for video, triplets in zip(videos, found, strict=True):
                yield len([[relation(video, *each) for each in triplets]])

    return lambda: rate(lambda: predict("train"))
