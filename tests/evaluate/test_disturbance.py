import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewshift.evaluate.disturbance import miscalibrated, nudger
from viewshift.geometry.grid import Disturbance
from viewshift.geometry.pose import STOCK
from viewshift.sim.goal import Goal
from viewshift.sim.servo import servo
from viewshift.sim.settings import Layout, Scatter, Servo
from viewshift.sim.starts import begin, draw_start


def test_calibration_is_off_by_the_full_error():
    disturbance = Disturbance(calibration_error_m=0.02, calibration_error_deg=3)
    told = miscalibrated(STOCK, disturbance, np.random.default_rng(0))
    assert np.linalg.norm(told.position - STOCK.position) == pytest.approx(0.02)
    assert np.degrees(Rotation.from_matrix(told.axes @ STOCK.axes.T).magnitude()) == pytest.approx(
        3
    )


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("layout", ["fixed", "scattered"])
def test_the_bowl_alone_is_nudged_once_when_the_gripper_is_near(simulators, layout, seed):
    sim, rng = simulators[layout], np.random.default_rng(seed)
    settings = Layout(scatter=Scatter() if layout == "scattered" else None)
    begin(sim, settings, draw_start(sim, settings, rng))
    goal, nudge = Goal(sim), nudger(sim, Disturbance(nudge_m=0.05), rng)
    before, objects, moves, gaps = goal.bowl_position, sim.qpos[9:], [], []
    for action in servo(sim, before + [0, 0, 0.11], False, Servo(min_steps=50, max_steps=50)):
        gaps.append(np.linalg.norm(sim.eef_position - before))
        nudge()
        sim.step(action)
        moves.append(np.linalg.norm(goal.bowl_position - before))
    was_near = np.minimum.accumulate(gaps) < 0.15
    assert not was_near[0] and was_near[-1]
    assert moves == pytest.approx(0.05 * was_near, abs=1e-4)
    assert (np.abs(sim.qpos[9:] - objects) > 1e-4).sum() == 2
