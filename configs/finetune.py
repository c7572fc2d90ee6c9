"""From `everyday` to one's own labels, such as those of `vrdjax prepare tables`."""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd_best


def get_config() -> ConfigDict:
    config = vidvrd_best.get_config()
    config.train.init_from = "everyday"
    config.pairs.classes = "names"
    config.pairs.dropout = 0.2
    config.pairs.input_dropout = 0.1
    config.pairs.windows_per_clip = 32
    config.model.appearance = False
    config.data.validation_split = "validation"
    config.augment.names = 0.3
    config.train.batch_size = 24
    config.train.steps = 2000
    config.train.learning_rate = 1e-3
    return config
