"""In this folder:

vrdjax prepare scenes --out records
vrdjax train --config config.py --workdir run --config.data.dir=records
vrdjax predict --model run/export --allow-code --data records --split test --out relations.csv
"""

import gated_head
from vrdjax.configs import vidvrd_best


def get_config():
    config = vidvrd_best.get_config()
    config.model.head = f"{gated_head.__name__}:GatedHead"
    config.model.options = {"width": 128}
    config.model.appearance = False
    config.loss.function = f"{gated_head.__name__}:focal_loss"
    config.augment.mirror = 0.0
    config.train.steps = 300
    config.train.learning_rate = 1e-2
    return config
