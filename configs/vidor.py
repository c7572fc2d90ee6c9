"""The paper's model and schedule on VidOR. docs/model.md lists where it departs from the text."""

from ml_collections import ConfigDict

from vrdjax.tasks.relation.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.train.batch_size = 4
    config.train.learning_rate = 5e-5
    config.train.steps = 50 * 7000 // 4  # 50 epochs
    config.train.evaluate_every = 8750
    config.train.checkpoint_every = 8750
    return config
