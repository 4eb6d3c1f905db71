"""The objects of libero_spatial."""

BOWL, PLATE = "akita_black_bowl_1_main", "plate_1_main"


def placed(sim):
    return all(sim.description.goal.check(sim.objects))
