"""The default model: things that people remark on, between objects of any class.

It trains on the records of `vidvrd`, `vrd`, `vcoco` and `walks`, given with commas between.
"""

from ml_collections import ConfigDict
from vrdjax.configs import vidvrd_best

BOARDS = "vcoco/skateboard_instr vcoco/ski_instr vcoco/snowboard_instr vcoco/surf_instr"
# Each predicate, and the labels that mean it. Stills say nothing of motion.
MERGE = {
    "hold": "hold hold_obj",
    "carry": "carry carry_obj",
    "ride": "ride ride_instr vrd/skate_on",
    "sit_on": "sit_on sit_above sit_instr",
    "stand_on": f"stand_on stand_above vrd/skate_on {BOARDS}",
    "lie_on": "lying_on sleep_on lie_above lay_instr",
    "wear": "wear",
    "eat": "eat eat_obj",
    "drink": "drink_instr",
    "use": "vrd/use work_on_computer_instr talk_on_phone_instr",
    "toward": "vidvrd/*toward walks/toward",
    "away": "vidvrd/*away walks/away",
    "past": "vidvrd/*past walks/past",
    "follow": "vidvrd/follow vidvrd/chase walks/follow",
    "move_with": "walk_with run_with move_with fly_with swim_with",
    "next_to": "*next_to *beside vrd/park_next vrd/adjacent_to vrd/near vrd/by",
}
GEOMETRY = {
    "left": "*left *left_of",
    "right": "*right *right_of",
    "in_front_of": "*front *front_of",
    "behind": "*behind",
    "above": "*above vrd/over",
    "below": "*beneath *under below",
    "on": "on *_on vrd/on_the_top_of",
    "inside": "in *inside",
    "larger": "larger",
    "taller": "taller",
}
VERBS = {
    f"any_{verb}": f"vidvrd/{verb}_*"
    for verb in "walk run fly swim move stop stand sit lie".split()
}
# A pair with one of these labels may have the predicate too.
VAGUE = "vrd/on vrd/on_the_top_of"
UNKNOWN = {
    "hold": "vrd/has vrd/with vrd/carry vrd/use vrd/eat vrd/touch",
    "carry": "vrd/has vrd/with vrd/hold vrd/wear vrd/pull",
    "ride": f"{VAGUE} vrd/sit_on vrd/stand_on vrd/drive vrd/in vrd/wear {BOARDS}",
    "sit_on": f"{VAGUE} vrd/ride vrd/in",
    "stand_on": f"{VAGUE} vrd/ride vrd/wear vcoco/jump_instr vcoco/ride_instr",
    "lie_on": f"{VAGUE} vrd/in",
    "wear": "vrd/has vrd/with vrd/in vrd/carry",
    "use": "vrd/hold vrd/look",
}


def get_config() -> ConfigDict:
    config = vidvrd_best.get_config()
    config.pairs.classes = "names"
    config.pairs.dropout = 0.2
    config.pairs.input_dropout = 0.1
    config.model.appearance = False
    config.data.repeats = {"vidvrd": 2, "vcoco": 2}

    labels = config.labels
    labels.merge = {name: tuple(each.split()) for name, each in (MERGE | GEOMETRY | VERBS).items()}
    labels.unknown = {name: tuple(each.split()) for name, each in UNKNOWN.items()}
    labels.on_request = (*GEOMETRY, "any_*")
    labels.measure_geometry = True
    labels.attached = (
        "hold",
        "carry",
        "ride",
        "sit_on",
        "stand_on",
        "lie_on",
        "wear",
        "eat",
        "drink",
        "use",
    )
    opposites = {"left": "right", "in_front_of": "behind", "above": "below"}
    labels.converse = (
        opposites | {b: a for a, b in opposites.items()} | {k: k for k in ("next_to", "move_with")}
    )
    labels.reversed = {"toward": "away", "away": "toward", "past": "past"}
    config.augment.reverse = 0.15
    config.augment.names = 0.5

    config.train.steps = 10_000
    config.train.batch_size = 96
    config.train.evaluate_every = 0
    config.train.checkpoint_every = 5000
    return config
