"""Label lists of the public data sets."""

# In the order of the tracklet files that the paper's authors released.
VIDOR_CLASSES = tuple(
    """
    bread cake dish fruits vegetables crab backpack camera cellphone handbag laptop suitcase
    ball/sports_ball bat frisbee racket skateboard ski snowboard surfboard toy baby_seat bottle
    chair cup electric_fan faucet microwave oven refrigerator screen/monitor sink sofa stool
    table toilet guitar piano baby_walker bench stop_sign traffic_light aircraft bicycle
    bus/truck car motorcycle scooter train watercraft bird chicken duck penguin fish stingray
    crocodile snake turtle antelope bear camel cat cattle/cow dog elephant hamster/rat horse
    kangaroo leopard lion panda pig rabbit sheep/goat squirrel tiger adult baby child
    """.split()
)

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
