"""Question answering on a CPU: half of MiniLM, and the first layers of DINOv2-small."""

from ml_collections import ConfigDict

from vrdjax.tasks.qa.config import default_config


def get_config() -> ConfigDict:
    config = default_config()
    config.text.pretrained = "sentence-transformers/all-MiniLM-L6-v2"
    config.text.layers = 2
    config.text.rate = 0.5
    config.backbone.pretrained = "facebook/dinov2-small"
    config.backbone.layers = 2
    config.backbone.rate = 0.0

    config.video.clips = 2
    config.video.frames = 1
    config.video.size = 56
    config.model.tokens = 32

    config.train.steps = 700
    config.train.batch_size = 16
    config.train.learning_rate = 4e-4
    return config
