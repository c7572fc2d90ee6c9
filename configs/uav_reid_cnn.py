"""The CNN stream: a ResNet with IBN, GeM pooling and the circle loss. For GPUs."""

from ml_collections import ConfigDict
from vrdjax.configs import uav_reid_vit


def get_config() -> ConfigDict:
    config = uav_reid_vit.get_config()
    config.backbone.pretrained = "microsoft/resnet-50"
    config.backbone.rate = 1.0
    config.backbone.last_stride = 1
    config.backbone.ibn = True
    config.loss.circle_weight = 1 / config.loss.circle_scale
    return config
