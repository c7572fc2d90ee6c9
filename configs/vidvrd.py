"""The paper's model on ImageNet-VidVRD, sized for a CPU."""

from ml_collections import ConfigDict

from vrdjax.tasks.relation.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.data.validation_split = "test[::2]"  # the development half
    config.data.buckets = (2, 4, 14)

    config.model.points = 8
    config.model.dim = 96
    config.model.hidden_dim = 128
    config.model.heads = 4
    config.model.encoder_layers = 2
    config.model.decoder_layers = 2
    config.model.anchor_centres = 8
    config.model.anchor_durations = 6
    config.model.word_dim = 32

    config.augment.mirror = 0.5
    config.augment.crop = 0.5
    config.augment.zoom = 0.2

    config.train.steps = 3000
    config.train.batch_size = 16
    config.train.learning_rate = 1e-3
    config.train.schedule = "cosine"
    config.train.warmup = 0.05
    config.train.weight_decay = 0.05
    return config
