"""Stanford VRD's 70 predicates, in still pictures."""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd_best


def get_config() -> ConfigDict:
    config = vidvrd_best.get_config()
    config.pairs.classes = "names"
    config.pairs.dropout = 0.2
    config.pairs.input_dropout = 0.1
    config.pairs.windows_per_clip = 32
    config.train.steps = 3000
    config.train.batch_size = 32
    config.train.evaluate_every = 0
    return config
