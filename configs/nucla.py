"""Skeleton actions on N-UCLA, or another small data set, sized for a CPU."""

from ml_collections import ConfigDict

from vrdjax.tasks.skeleton.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.model.frames = 24
    config.model.widths = (48, 48, 96, 96)

    config.augment.rotation = 30.0
    config.augment.scale = 0.2
    config.augment.crop = 0.25
    config.augment.mirror = 0.5
    config.augment.mixup = 0.7

    config.train.steps = 4000
    config.train.batch_size = 32
    config.train.learning_rate = 4e-3
    config.train.weight_decay = 0.3
    return config
