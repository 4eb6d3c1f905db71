import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewshift.evaluate.disturbance import miscalibrated, nudger
from viewshift.geometry.grid import Disturbance
from viewshift.geometry.pose import STOCK
from viewshift.sim.goal import Goal
from viewshift.sim.settings import Layout
from viewshift.sim.starts import begin


def test_calibration_is_off_by_the_full_error():
    disturbance = Disturbance(calibration_error_m=0.02, calibration_error_deg=3)
    told = miscalibrated(STOCK, disturbance, np.random.default_rng(0))
    assert np.linalg.norm(told.position - STOCK.position) == pytest.approx(0.02)
    assert np.degrees(Rotation.from_matrix(told.axes @ STOCK.axes.T).magnitude()) == pytest.approx(
        3
    )


def test_the_bowl_is_nudged_once_during_the_approach(sim, demos):
    begin(sim, Layout(), demos[0].start)
    goal = Goal(sim)
    nudge = nudger(sim, Disturbance(nudge_m=0.01), np.random.default_rng(0))
    before, moves = goal.bowl_position, []
    for action in demos[0].actions[:28]:
        nudge()
        sim.step(action)
        moves.append(np.linalg.norm(goal.bowl_position - before))
    [step] = np.flatnonzero(np.diff(moves) > 0.008)
    assert step > 10
    assert moves[step + 1] == pytest.approx(0.01, abs=1e-4)
