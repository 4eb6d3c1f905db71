import numpy as np
import pytest

import viewshift
from spatial import BOWL
from viewshift.env.servo import servo
from viewshift.env.settings import Layout, Scatter, Servo
from viewshift.env.starts import draw_start


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("layout", ["fixed", "scattered"])
def test_the_bowl_alone_is_nudged_once_when_the_gripper_is_near(envs, layout, seed):
    sim, rng = envs[layout].sim, np.random.default_rng(seed)
    settings = Layout(scatter=Scatter() if layout == "scattered" else None)
    env = viewshift.Nudge(envs[layout], 0.05)
    env.reset(seed=seed, options={"start": draw_start(sim, settings, rng)})
    before, objects, moves, gaps = sim.objects.position(BOWL), sim.qpos[9:], [], []
    for action in servo(sim, before + [0, 0, 0.11], False, Servo(min_steps=50, max_steps=50)):
        gaps.append(np.linalg.norm(sim.eef_position - before))
        env.step(action)
        moves.append(np.linalg.norm(sim.objects.position(BOWL) - before))
    was_near = np.minimum.accumulate(gaps) < 0.15
    assert not was_near[0] and was_near[-1]
    assert moves == pytest.approx(0.05 * was_near, abs=1e-4)
    assert (np.abs(sim.qpos[9:] - objects) > 1e-4).sum() == 2


def test_targets_are_followed_until_the_episode_ends():
    env = viewshift.FollowTargets(viewshift.make("libero_object/1", cameras=(), max_steps=30))
    target = env.reset(seed=0)[0]["eef_position"] + [0.05, 0.1, -0.05]
    seen, _, _, truncated, _ = env.step([*target, 1])
    assert seen["eef_position"] == pytest.approx(target, abs=0.006)
    assert seen["gripper_width"] < 0.02 and not truncated
    seen, _, _, truncated, _ = env.step([*target - [0, 0.4, 0], 1])
    assert truncated and seen["eef_position"][1] > target[1] - 0.3
