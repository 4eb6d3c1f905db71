import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewshift.evaluate.calibration import miscalibrated
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.grid import Disturbance


def test_calibration_is_off_by_the_full_error():
    disturbance = Disturbance(calibration_error_m=0.02, calibration_error_deg=3)
    told = miscalibrated(TABLETOP.camera, disturbance, np.random.default_rng(0))
    assert np.linalg.norm(told.position - TABLETOP.camera.position) == pytest.approx(0.02)
    assert np.degrees(
        Rotation.from_matrix(told.axes @ TABLETOP.camera.axes.T).magnitude()
    ) == pytest.approx(3)
