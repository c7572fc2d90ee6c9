"""The object classes of the public data sets, in the order of their numbers."""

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


# The ids that COCO's categories skip.
_NOT_IN_COCO = {12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
COCO91 = {k: name for k, name in enumerate(COCO_CLASSES, 1) if k not in _NOT_IN_COCO}
COCO80 = dict(enumerate(COCO91.values()))
MOT17 = dict(
    enumerate(
        """
        person person_on_vehicle car bicycle motorbike non_motorized_vehicle static_person
        distractor occluder occluder_on_the_ground occluder_full reflection crowd
        """.split(),
        1,
    )
)


VRD_CLASSES = tuple(
    """
    person sky building truck bus table shirt chair car train glasses tree boat hat trees grass
    pants road motorcycle jacket monitor wheel umbrella plate bike clock bag shoe laptop desk
    cabinet counter bench shoes tower bottle helmet stove lamp coat bed dog mountain horse plane
    roof skateboard traffic_light bush phone airplane sofa cup sink shelf box van hand shorts
    post jeans cat sunglasses bowl computer pillow pizza basket elephant kite sand keyboard
    plant can vase refrigerator cart skis pot surfboard paper mouse trash_can cone camera ball
    bear giraffe tie luggage faucet hydrant snowboard oven engine watch face street ramp
    suitcase
    """.split()
)
