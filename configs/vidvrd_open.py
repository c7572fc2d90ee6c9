"""The field's open-vocabulary protocol on ImageNet-VidVRD: train on `prepare --subset base`.

Besides each base predicate, the model learns each of their words. A novel predicate is then the
product of its words.
"""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd_best

from vrdjax.tasks.relation.data.label_lists import VIDVRD_BASE_PREDICATES, VIDVRD_NOVEL_PREDICATES


def get_config() -> ConfigDict:
    config = vidvrd_best.get_config()
    config.pairs.classes = "names"
    config.augment.names = 0.6
    config.augment.reverse = 0.05
    # A pair whose only `walk` label is a novel one teaches that nothing walks, so words score low.
    config.inference.composed_odds = 3.0

    parts = [name.split("_", 1) for name in VIDVRD_BASE_PREDICATES if name != "next_to"]
    verbs, places = ({each[k] for each in parts if len(each) == 2} for k in (0, 1))
    words: dict[str, tuple[str, ...]] = {f"any_{verb}": (f"{verb}_*",) for verb in sorted(verbs)}
    words |= {f"any_{place}": (place, f"*_{place}") for place in sorted(places | {"away"})}
    labels = config.labels
    labels.merge = {name: (name,) for name in VIDVRD_BASE_PREDICATES} | words
    labels.on_request = ("any_*",)
    labels.held_out = VIDVRD_NOVEL_PREDICATES
    labels.converse = {"any_above": "any_beneath", "any_beneath": "any_above"}
    labels.reversed = {"any_toward": "any_away", "any_past": "any_past"}
    return config
