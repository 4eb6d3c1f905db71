import cv2
import numpy as np
import pytest
import torch

from viewshift.policy.planes import adjugate, project, square_to_quad


def test_closed_form_homographies_agree_with_opencv():
    rng = np.random.default_rng(0)
    square = np.float32([[0, 0], [1, 0], [0, 1], [1, 1]])
    for _ in range(20):
        quad = np.float32(square + rng.uniform(-0.2, 0.2, (4, 2)))
        points = np.float32(rng.uniform(0, 1, (5, 2)))
        expected = cv2.perspectiveTransform(
            points[None], cv2.getPerspectiveTransform(square, quad)
        )[0]
        matrix = square_to_quad(torch.tensor(quad))
        assert project(torch.tensor(points), matrix).numpy() == pytest.approx(expected, abs=1e-5)
        assert project(torch.tensor(expected), adjugate(matrix)).numpy() == pytest.approx(
            points, abs=1e-5
        )
