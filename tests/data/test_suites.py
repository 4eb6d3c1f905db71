"""The expert in LIBERO's full scenes, the shuffled layout, and what is named in each."""

import numpy as np
import pytest

import viewshift
from viewshift.data.demos import attempt
from viewshift.data.labels import labels
from viewshift.data.settings import Expert
from viewshift.env.environment import LiberoEnv
from viewshift.env.settings import Layout, Shuffle
from viewshift.env.starts import draw_start
from viewshift.evaluate.sensors import other_object
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.naming import named_bodies
from viewshift.tasks.plus import cells_apart
from viewshift.tasks.scene import Scene
from viewshift.tasks.stock import StockTask

SHUFFLED, BASKET = Layout(shuffle=Shuffle()), "basket_1_main"
GROCERIES = viewshift.list_tasks("libero_object")


@pytest.fixture(scope="module")
def shuffled(workspace):
    physics = workspace.build("scenes/libero_object/2/shuffled/physics.mjb")
    return LiberoEnv(Scene.load(physics), physics.parents[1] / "groceries.xml", resolution=128)


def deal(env, seed):
    """Begin an episode, and return the bodies that stand within a metre of the middle."""
    env.reset(options={"start": draw_start(env.sim, SHUFFLED, np.random.default_rng(seed))})
    places = {body: env.sim.objects.position(body) for body in env.sim.description.object_bodies}
    return {body: place[:2] for body, place in places.items() if np.linalg.norm(place) < 1}


def test_each_episode_deals_six_groceries_over_liberos_places(shuffled):
    stock = viewshift.make("libero_object/2", cameras=())
    stock.reset()
    bodies = [body for body in stock.sim.description.object_bodies if body != BASKET]
    places = np.array([stock.sim.objects.position(body)[:2] for body in bodies])
    seen, taken, baskets = set(), set(), []
    for seed in range(30):
        dealt = deal(shuffled, seed)
        baskets.append(dealt.pop(BASKET))
        gaps = {body: np.linalg.norm(places - place, axis=1) for body, place in dealt.items()}
        assert sorted(gap.argmin() for gap in gaps.values()) == list(range(6))
        assert max(gap.min() for gap in gaps.values()) < 0.03 + 0.01
        seen |= dealt.keys()
        taken.add(gaps["salad_dressing_1_main"].argmin())
        told = other_object(shuffled.sim)
        assert told != shuffled.instruction
        assert any(body.removesuffix("_1_main").replace("_", " ") in told for body in dealt)
    assert len(seen) == 10 and len(taken) == 6 and np.ptp(baskets, axis=0).min() > 0.06


@pytest.mark.parametrize("seed", [535, 846, 1393, 1410])
def test_a_deal_in_which_groceries_overlap_is_made_again(shuffled, seed):
    """The first deal of each seed overlaps, and would throw a grocery from 2 mm to 1 m."""
    sim = shuffled.sim
    for _ in range(2):  # After an episode, the resting groceries are frozen.
        start = draw_start(sim, SHUFFLED, np.random.default_rng(seed))
        shuffled.reset(options={"start": start})
        for place in map(sim.objects.place_of, sim.description.object_bodies):
            assert sim.qpos[place] == pytest.approx(start.qpos[place], abs=1e-4)


def test_another_grocery_in_the_basket_spoils_the_goal(shuffled):
    sim, rng = shuffled.sim, np.random.default_rng(0)
    other = next(b for b in deal(shuffled, 0) if b not in (BASKET, "salad_dressing_1_main"))
    start, flags = draw_start(sim, SHUFFLED, rng), []
    for body, side_m in ("salad_dressing_1_main", 0.025), (other, -0.03):
        place = sim.objects.place_of(body)
        start.qpos[place] = start.qpos[sim.objects.place_of(BASKET)] + [0, side_m]
        start.qpos[place.stop] += 0.03
        shuffled.reset(options={"start": start})
        _, _, success, _, info = shuffled.step([0] * 7)
        flags.append((success, *info["predicates"]))
    assert flags == [(True, True, True), (False, True, False)]


def test_the_expert_fetches_from_a_shuffled_scene_and_the_drawer(shuffled):
    drawer = viewshift.make("libero_spatial/4", cameras=())
    for env, layout in (shuffled, SHUFFLED), (drawer, Layout(resets=True)):
        rng = np.random.default_rng(1)
        assert all(attempt(env, layout, Expert(), rng) for _ in range(6))


def test_labels_follow_a_second_try_and_lie_on_the_objects_that_are_named(shuffled):
    demo = attempt(shuffled, SHUFFLED, Expert(slips=1), np.random.default_rng(3))
    steps = np.arange(len(demo.actions))
    rows = labels(demo, steps, steps[:, None] + 1, True, shuffled.sim.scene, GROCERIES)
    first, second = np.flatnonzero(np.diff(demo.actions[:, 6]) > 0) + 1
    assert demo.gripper_width[first:second].min() < 0.01
    heights = rows["grasp"][[0, first + 12, second - 1], 2]
    assert heights[0] == heights[1] == pytest.approx(heights[2] + 0.045, abs=0.01)

    above = Pose(theta_deg=45, phi_deg=90, dz_m=-0.2)
    deal(shuffled, 3)
    shuffled.move_camera(above)
    segments, shown = shuffled.observe("segmentation")["segmentation"], 0
    for task, place in zip(GROCERIES, rows["named"][0], strict=False):
        if np.isfinite(place).all():
            u, v = shuffled.camera.project(place, 128).round().astype(int)
            name = shuffled.segment_names[segments[v, u]]
            shown += name.split("_1")[0].replace("_", " ") in task.instruction
            assert "robot" in name or name.split("_1")[0].replace("_", " ") in task.instruction
    assert shown >= 5


@pytest.mark.parametrize("number", range(10))
def test_the_second_bowl_stands_where_the_other_instruction_says(number):
    def region(task, bowl):
        text = open(StockTask(task).bddl_file).read().partition("(:init")[2]  # noqa: PTH123, SIM115
        return text.partition(f" akita_black_bowl_{bowl} ")[2].partition(")")[0]

    task = TaskId("libero_spatial", number)
    scene = type(
        "", (), {"task": task, "object_bodies": [f"akita_black_bowl_{n}_main" for n in "12"]}
    )
    [other] = named_bodies(scene).keys() - {task}
    assert region(task, 2) == region(other, 1) != ""


def test_training_cameras_keep_away_from_those_that_they_avoid():
    near, moved, turned = Pose(dx_m=0.019, pan_deg=1.9), Pose(dx_m=0.021), Pose(roll_deg=2.1)
    on_the_list = next(iter(viewshift.tasks.plus.plus_cameras(GROCERIES[3]).values()))
    grid, avoids = Grid(poses=[near, moved, turned, on_the_list]), Grid(poses=[{}])
    assert cells_apart(grid, [avoids], GROCERIES) == [moved, turned, on_the_list]
    assert on_the_list not in cells_apart(grid, [Grid(libero_plus="all")], GROCERIES)
