"""The actions of the public data sets."""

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
