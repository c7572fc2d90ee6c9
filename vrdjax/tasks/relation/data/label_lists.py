"""The predicates of the public data sets, and the field's division into base and novel labels."""

from collections.abc import Callable, Collection
from typing import Literal

from vrdjax.errors import InputError
from vrdjax.structures import Triplet

VIDOR_PREDICATES = tuple(
    """
    above away behind beneath bite caress carry chase clean close cut drive feed get_off get_on
    grab hit hold hold_hand_of hug in_front_of inside kick kiss knock lean_on lick lift next_to
    open pat play(instrument) point_to press pull push release ride shake_hand_with shout_at
    smell speak_to squeeze throw touch towards use watch wave wave_hand_to
    """.split()
)

# The predicates that the challenge's action task scores.
VIDOR_ACTIONS = frozenset(VIDOR_PREDICATES) - {
    "above",
    "away",
    "behind",
    "beneath",
    "in_front_of",
    "inside",
    "next_to",
    "towards",
}


VIDVRD_BASE_PREDICATES = tuple(
    """
    behind chase creep_behind creep_beneath creep_front creep_left creep_right fall_off faster
    fly_above fly_next_to fly_past fly_toward fly_with follow front jump_beneath jump_front
    jump_left jump_next_to jump_right jump_toward larger left lie_behind lie_front lie_left
    lie_next_to lie_right move_behind move_beneath move_front move_left move_right move_with
    next_to play ride right run_behind run_front run_left run_past run_right run_with sit_above
    sit_front sit_left sit_right stand_behind stand_front stand_left stand_next_to stand_right
    stop_behind stop_front stop_left stop_right swim_front swim_left swim_right swim_with taller
    touch walk_behind walk_front walk_left walk_next_to walk_right walk_with watch
    """.split()
)
VIDVRD_NOVEL_CLASSES = tuple(
    """
    antelope bear cattle fox giant_panda horse lizard motorcycle red_panda watercraft
    """.split()
)
VIDVRD_NOVEL_PREDICATES = tuple(
    """
    above away beneath bite creep_above creep_away creep_next_to creep_past creep_toward drive
    feed fight fly_away fly_behind fly_front fly_left fly_right hold jump_above jump_away
    jump_behind jump_past jump_with kick lie_above lie_beneath lie_inside lie_with move_above
    move_away move_next_to move_past move_toward past pull run_above run_away run_beneath
    run_next_to run_toward sit_behind sit_beneath sit_inside sit_next_to stand_above
    stand_beneath stand_inside stand_with stop_above stop_beneath stop_next_to stop_with
    swim_behind swim_beneath swim_next_to toward walk_above walk_away walk_beneath walk_past
    walk_toward
    """.split()
)
VIDOR_NOVEL_CLASSES = tuple(
    """
    antelope bear bread camel chicken crab crocodile fish frisbee leopard oven panda pig rabbit
    racket scooter skateboard snake snowboard squirrel stingray stop_sign suitcase surfboard
    tiger toilet traffic_light train turtle vegetables
    """.split()
)
VIDOR_NOVEL_PREDICATES = tuple(
    """
    chase clean close cut drive feed get_off get_on kick kiss knock lick open shake_hand_with
    shout_at smell squeeze throw wave wave_hand_to
    """.split()
)

Subset = Literal["base", "novel"]


def subset_rule(subset: Subset, predicates: Collection[str]) -> Callable[[Triplet], bool]:
    """For the data set with these predicates. A novel triplet may have any classes."""
    vidvrd = {*VIDVRD_BASE_PREDICATES, *VIDVRD_NOVEL_PREDICATES}
    if set(predicates) <= vidvrd:
        classes, novel = set(VIDVRD_NOVEL_CLASSES), set(VIDVRD_NOVEL_PREDICATES)
    elif set(predicates) <= set(VIDOR_PREDICATES):
        classes, novel = set(VIDOR_NOVEL_CLASSES), set(VIDOR_NOVEL_PREDICATES)
    else:
        raise InputError("--subset is for the predicates of ImageNet-VidVRD or of VidOR")

    def is_kept(triplet: Triplet) -> bool:
        if subset == "novel":
            return triplet[1] in novel
        return triplet[1] not in novel and classes.isdisjoint(triplet[::2])

    return is_kept
