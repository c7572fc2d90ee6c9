"""AdamW, with a schedule that scales with the number of steps."""

import optax

from vrdjax.training.config import TrainConfig
from vrdjax.training.task import Weights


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


def make_optimizer(config: TrainConfig) -> optax.GradientTransformation:
    def decays(weights: Weights) -> dict[str, bool]:
        return {name: name.endswith("kernel") for name in weights}

    return optax.chain(
        optax.clip_by_global_norm(config.clip_norm) if config.clip_norm else optax.identity(),
        optax.adamw(make_schedule(config), weight_decay=config.weight_decay, mask=decays),
    )
