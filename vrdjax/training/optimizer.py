"""AdamW, with a schedule that scales with the number of steps."""

import optax
from jaxtyping import PyTree

from vrdjax.training.config import TrainConfig
from vrdjax.training.task import (
    Buildable,
    Module,
    RateMultiplier,
    Weights,
)


def make_schedule(config: TrainConfig) -> optax.Schedule:
    rate, warmup = config.learning_rate, int(config.warmup * config.steps)
    if config.schedule == "cosine":
        main = optax.cosine_decay_schedule(rate, max(config.steps - warmup, 1))
    else:
        main = optax.constant_schedule(rate)
    if not warmup:
        return main
    return optax.join_schedules(
        [optax.linear_schedule(rate / warmup, rate, warmup), main], [warmup]
    )


def make_optimizer(task: Buildable[Module]) -> optax.GradientTransformation:
    def decays(weights: Weights) -> dict[str, bool]:
        return {name: name.endswith("kernel") for name in weights}

    config = task.config.train
    return optax.chain(
        optax.clip_by_global_norm(config.clip_norm) if config.clip_norm else optax.identity(),
        _with_multipliers(
            optax.adamw(make_schedule(config), weight_decay=config.weight_decay, mask=decays), task
        ),
    )


def _with_multipliers(
    adam: optax.GradientTransformation, task: Buildable[Module]
) -> optax.GradientTransformation:
    """Each weight's update, times its own factor once its delay is over."""

    def update(grads: PyTree, state: PyTree, weights: PyTree = None) -> tuple[PyTree, PyTree]:
        progress = state[0].count / task.config.train.steps
        updates: PyTree
        updates, state = adam.update(grads, state, weights)
        for name in updates:
            if (multiplier := task.rate_multiplier(name)) != RateMultiplier():
                updates[name] *= multiplier.factor * (progress >= multiplier.delay)
        return updates, state

    return optax.GradientTransformation(adam.init, update)
