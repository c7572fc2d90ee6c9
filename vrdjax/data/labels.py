"""Label lists of the public data sets."""

# Classes are in the order of the tracklet files that the paper's authors released.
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

VIDVRD_CLASSES = tuple(
    """
    airplane antelope bear bicycle bird bus car cattle dog domestic_cat elephant fox giant_panda
    hamster horse lion lizard monkey motorcycle rabbit red_panda sheep snake squirrel tiger
    train turtle watercraft whale zebra ball frisbee sofa skateboard person
    """.split()
)

PKU_CLASSES = tuple(
    """
    lion bear domestic_cat elephant motorcycle giant_panda frisbee watercraft bicycle train
    zebra antelope turtle bus sofa airplane bird monkey cattle tiger dog squirrel rabbit car
    snake hamster lizard whale red_panda fox person ball sheep skateboard horse
    """.split()
)

NPY_CLASSES = {"vidvrd": VIDVRD_CLASSES, "vidor": VIDOR_CLASSES, "pku": PKU_CLASSES}

# By category_id, from 1.
COCO_CLASSES = tuple(
    """
    person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant
    street_sign stop_sign parking_meter bench bird cat dog horse sheep cow elephant bear zebra
    giraffe hat backpack umbrella shoe eye_glasses handbag tie suitcase frisbee skis snowboard
    sports_ball kite baseball_bat baseball_glove skateboard surfboard tennis_racket bottle plate
    wine_glass cup fork knife spoon bowl banana apple sandwich orange broccoli carrot hot_dog
    pizza donut cake chair couch potted_plant bed mirror dining_table window desk toilet door tv
    laptop mouse remote keyboard cell_phone microwave oven toaster sink refrigerator blender
    book clock vase scissors teddy_bear hair_drier toothbrush
    """.split()
)

# By action number, from 0.
UAV_HUMAN_ACTIONS = tuple(
    """
    drink eat_snacks brush_hair drop_something pick_up_something throw_away_something sit_down
    stand_up applaud read write put_on_a_coat take_off_a_coat put_on_glasses take_off_glasses
    put_on_a_hat take_off_a_hat throw_away_a_hat cheer wave_hands kick_something
    reach_into_pockets jump_on_single_leg jump_on_two_legs make_a_phone_call
    play_with_cell_phones point_somewhere look_at_the_watch rub_hands bow shake_head salute
    cross_palms_together cross_arms_in_front_to_say_no wear_headphones take_off_headphones
    make_a_shh_sign touch_the_hair thumb_up thumb_down make_an_OK_sign make_a_victory_sign
    punch_with_fists figure_snap open_the_bottle smell squat apply_cream_to_face
    apply_cream_to_hands grasp_a_bag put_down_a_bag put_something_into_a_bag
    take_something_out_of_a_bag open_a_box move_a_box put_up_hands put_hands_on_hips
    wrap_arms_around shake_arms step_on_the_spot_walk kick_aside kick_backward cough sneeze yawn
    blow_nose stagger headache chest_discomfort backache neck-ache vomit use_a_fan stretch_body
    punching_someone kicking_someone pushing_someone slap_someone_on_the_back point_someone hug
    give_something_to_someone steal_something_from_other's_pocket rob_something_from_someone
    shake_hands walk_toward_someone walk_away_from_someone hit_someone_with_something
    threat_some_with_a_knife bump_into_someone walk_side_by_side high_five drink_a_toast
    move_something_with_someone take_a_phone_for_someone stalk_someone whisper_in_someone's_ear
    exchange_something_with_someone lend_an_arm_to_support_someone rock-paper-scissors hover
    land land_at_designated_locations move_forward move_backward move_left move_right ascend
    descend accelerate decelerate come_over_here stay_where_you_are rear_right_turn
    rear_left_turn abandon_landing all_clear not_clear have_command follow_me turn_left
    turn_right throw_litter dig_a_hole mow set_on_fire smoke cut_the_tree fishing pick_a_lock
    pollute_walls hold_someone_hostage threat_someone_with_a_gun wave_a_goodbye chase_someone
    comfort_someone drag_someone sweep_the_floor mop_the_floor bounce_the_ball
    shoot_at_the_basket swing_the_racket leg_pressing escape_(to_survive) call_for_help
    wear_a_mask take_off_a_mask bend_arms_around_someone's_shoulder run
    stab_someone_with_a_knife throw_a_frisbee carry_a_carrying_pole
    use_a_lever_to_lift_something walk open_an_umbrella close_an_umbrella
    """.split()
)

# By action number, which skips 7 and 10.
NUCLA_ACTIONS = {
    1: "pick_up_with_one_hand",
    2: "pick_up_with_two_hands",
    3: "drop_trash",
    4: "walk_around",
    5: "sit_down",
    6: "stand_up",
    8: "donning",
    9: "doffing",
    11: "throw",
    12: "carry",
}
