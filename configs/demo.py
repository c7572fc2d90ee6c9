"""A very small model for generated scenes: a minute on a laptop."""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd


def get_config() -> ConfigDict:
    config = vidvrd.get_config()
    config.data.validation_split = "validation"
    config.data.buckets = (4,)

    config.model.dim = 64
    config.model.hidden_dim = 64
    config.model.encoder_layers = 1
    config.model.anchor_centres = 4
    config.model.anchor_durations = 4
    config.model.word_dim = 8

    config.augment.mirror = config.augment.crop = config.augment.zoom = 0.0

    config.train.steps = 4000
    config.train.learning_rate = 2e-3
    config.train.checkpoint_every = 2000
    return config
