"""The pair head on ImageNet-VidVRD: the most accurate model here, and the quickest to train."""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd


def get_config() -> ConfigDict:
    config = vidvrd.get_config()
    config.model.head = "pairs"
    # The encoder's, for records with appearance features
    config.model.points = 4
    config.model.dim = 32
    config.model.hidden_dim = 64
    config.model.encoder_layers = 1
    config.augment.crop = 0.0
    config.train.steps = 1500
    config.train.evaluate_every = 500
    config.train.batch_size = 48
    config.train.learning_rate = 2e-3
    config.train.weight_decay = 0.1
    return config
