"""Projective geometry between the image and level planes, in closed form so that it exports."""

import torch


def homogeneous(points: torch.Tensor) -> torch.Tensor:
    """Append a 1 to the last axis."""
    return torch.cat([points, torch.ones_like(points[..., :1])], -1)


def project(points: torch.Tensor, matrix: torch.Tensor) -> torch.Tensor:
    """Return (..., N, 2) images of (..., N, n) points under (..., 3, n + 1) matrices."""
    mapped = homogeneous(points) @ matrix.transpose(-1, -2)
    return mapped[..., :2] / mapped[..., 2:]


def adjugate(matrix: torch.Tensor) -> torch.Tensor:
    """Return the inverse of (..., 3, 3) matrices up to scale, which is all a homography needs."""
    first, second = matrix.roll(-1, -1), matrix.roll(-2, -1)
    cross = first.roll(-1, -2) * second.roll(-2, -2) - first.roll(-2, -2) * second.roll(-1, -2)
    return cross.transpose(-1, -2)


def square_to_quad(corners: torch.Tensor) -> torch.Tensor:
    """Return the homographies that take (0, 0), (1, 0), (0, 1), (1, 1) to (..., 4, 2) `corners`."""
    origin, along_x, along_y, far = homogeneous(corners).unbind(-2)
    basis = torch.stack([along_x, along_y, -origin], -1)
    x, y, minus_origin = (basis * (adjugate(basis) @ far[..., None]).transpose(-1, -2)).unbind(-1)
    return torch.stack([x + minus_origin, y + minus_origin, -minus_origin], -1)
