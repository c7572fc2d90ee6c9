"""VidOR's predicates."""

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
