"""A training step and a prediction of each other task, beside its networks in PyTorch."""

from collections.abc import Callable, Iterable
from typing import Any

from benchmarks.processes import in_turns, print_ratio, seconds

# Each config, and its batch on a CPU. An accelerator takes the config's own.
CONFIGS = {
    "reid_small": 16,
    "uav_reid_vit": 8,
    "uav_reid_cnn": 16,
    "action_small": 8,
    "uav_action_sparse": 1,
    "nucla": 32,
    "uav_skeleton": 16,
    "qa_small": 16,
    "trafficqa": 1,
}
CLASSES = [str(number) for number in range(155)]


def compare(configs: Iterable[str], on_cpu: bool, compiled: bool) -> None:
    for config in configs:
        size = CONFIGS[config] if on_cpu else None
        peers = [("benchmarks.task_peers", "trial", config, size, v) for v in {False, compiled}]
        results = in_turns((__name__, "trial", config, size), *peers)
        for column, name in enumerate(("training", "prediction")):
            ours, *theirs = (max(row[column] for row in each) for each in results)
            print_ratio(f"{config}, {name}", ours, theirs)


def generated(config: str, batch_size: int | None) -> tuple[Any, Any]:
    """The task, with one view of each video at test time, and a batch of noise."""
    import jax
    import msgspec
    import numpy as np

    import vrdjax
    from vrdjax.tasks import make_task
    from vrdjax.tasks.reid.task import Batch
    from vrdjax.tasks.shared import classifier
    from vrdjax.tasks.skeleton.data.graphs import GRAPHS

    settings = vrdjax.load_config(config).to_dict()
    size = settings["train"]["batch_size"] = batch_size or settings["train"]["batch_size"]
    settings.pop("inference", None)
    graph, people = ("kinect", 1) if config == "nucla" else ("coco", 2)
    metadata = {
        "reid": {"identities": CLASSES},
        "action": {"classes": CLASSES, "frame_size": (256, 256)},
        "skeleton": {
            "classes": CLASSES,
            "graph": GRAPHS[graph],
            "people": people,
            "has_depth": True,
        },
        "qa": {"options": 4, "has_frames": True, "feature_dim": 0},
    }
    task, rng = (
        make_task(settings, msgspec.to_builtins(metadata[settings["task"]])),
        np.random.default_rng(0),
    )

    def noise(like: Any) -> Any:
        return rng.uniform(1, 255 if like.dtype == np.uint8 else 2, like.shape).astype(like.dtype)

    inputs = jax.tree.map(noise, task.inference_shapes(size, 1))
    labels, seeds = np.arange(size, dtype=np.int32) // 4 % 4, np.arange(size, dtype=np.int32)
    is_reid = settings["task"] == "reid"
    return task, Batch(inputs.pixels, labels, seeds) if is_reid else classifier.Batch(
        inputs, labels, seeds
    )


def trial(config: str, batch_size: int | None) -> Callable[[], list[float]]:
    """Examples a second, in training and in prediction."""
    import jax

    from vrdjax.training import distributed
    from vrdjax.training.state import AbstractModel, blank_state, random_weights
    from vrdjax.training.step import make_step
    from vrdjax.training.tuning import tune_process

    def train() -> None:
        nonlocal state
        state, metrics = step(state, batch)
        assert not metrics["skipped_steps"]

    def predict() -> None:
        jax.block_until_ready(infer(state.weights, getattr(batch, "inputs", batch)))

    tune_process()  # as the command does
    task, batch = generated(config, batch_size)
    abstract, batch = AbstractModel(task), jax.device_put(batch)
    weights = task.initial_weights(random_weights(task), None)
    state = blank_state(task, abstract)._replace(weights=weights)
    step = make_step(task, abstract, distributed.make_mesh(jax.devices()[:1]))
    step = step.lower(state, batch).compile()
    infer = jax.jit(lambda weights, inputs: task.infer(abstract(weights), inputs))
    return lambda: [len(batch.seeds) / seconds(each) for each in (train, predict)]
