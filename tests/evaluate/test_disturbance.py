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


def test_the_bowl_is_nudged_once_when_the_gripper_is_near(simulators):
    sim, layout, rng = simulators["scattered"], Layout(scatter=Scatter()), np.random.default_rng(0)
    begin(sim, layout, draw_start(sim, layout, rng))
    goal, nudge = Goal(sim), nudger(sim, Disturbance(nudge_m=0.05), rng)
    before, moves, gaps = goal.bowl_position, [], []
    for action in servo(sim, before + [0, 0, 0.11], False, Servo(min_steps=50, max_steps=50)):
        gaps.append(np.linalg.norm(sim.eef_position - before))
        nudge()
        sim.step(action)
        moves.append(np.linalg.norm(goal.bowl_position - before))
    was_near = np.minimum.accumulate(gaps) < 0.15
    assert not was_near[0] and was_near[-1]
    assert moves == pytest.approx(0.05 * was_near, abs=1e-4)
