"""The pair head at VidOR's scale, with appearance features if the records have them."""

from ml_collections import ConfigDict
from vrdjax.configs import vidor


def get_config() -> ConfigDict:
    config = vidor.get_config()
    config.model.head = "pairs"
    config.model.points = 4
    config.model.dim = 128
    config.model.hidden_dim = 256
    config.model.heads = 4
    config.model.encoder_layers = 2
    config.model.word_dim = 64

    config.pairs.windows_per_clip = 128
    config.pairs.input_dropout = 0.1
    config.pairs.encoder_dropout = 0.2
    config.pairs.dropout = 0.2
    config.augment.zoom = 0.2
    config.inference.step = 0.5  # half a window: a video has up to 16,110 pairs

    config.train.batch_size = 16
    config.train.steps = 50 * 7000 // 16  # 50 epochs
    config.train.learning_rate = 1e-3
    config.train.schedule = "cosine"
    config.train.warmup = 0.05
    config.train.weight_decay = 0.1
    config.train.evaluate_every = config.train.checkpoint_every = 2500
    return config
