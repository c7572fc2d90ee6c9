"""One stream of skeleton actions on UAV-Human or NTU RGB+D, at full size. For a GPU."""

from ml_collections import ConfigDict

from vrdjax.tasks.skeleton.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.loss.focus = 1.0
    config.train.batch_size = 64
    config.train.steps = 25_000
    config.train.checkpoint_every = 2500
    return config
