"""Fit a camera to points that it sees, and points to a camera, by least squares that export.

A system of n equations is one (..., n, n + 1) array with its right side last. Systems add up.
Points and pixels should be scaled to about 1.
"""

import torch

from viewshift.policy.planes import homogeneous


def solve(system: torch.Tensor) -> torch.Tensor:
    """Return the solution of a positive definite system. ONNX has no solver of its own."""
    for index, unit in enumerate(torch.eye(system.shape[-2], device=system.device)[..., None]):
        row = system[..., index : index + 1, :]
        row = row / row[..., index : index + 1]
        system = system - (system[..., index : index + 1] - unit) * row
    return system[..., -1]


def _normal(rows: torch.Tensor) -> torch.Tensor:
    return rows[..., :-1].mT @ rows


def camera_system(
    points: torch.Tensor, pixels: torch.Tensor, spreads: torch.Tensor, shared: float = 0
) -> torch.Tensor:
    """Return the system for a camera that sees (B, n, 3) points at pixels, give or take spreads.

    The points may also be off all together, and that share of their mean error is not held
    against the camera.
    """
    known, zeros, (u, v) = homogeneous(points), 0 * homogeneous(points), torch.split(pixels, 1, -1)
    across = torch.cat([known, zeros, -u * points, u], -1)
    down = torch.cat([zeros, known, -v * points, v], -1)
    rows = [(each - shared * each.mean(-2, keepdim=True)) / spreads for each in (across, down)]
    return _normal(torch.cat(rows, -2))


def fitted_camera(system: torch.Tensor) -> torch.Tensor:
    """Return the (B, 3, 4) camera matrix. The origin's depth is 1."""
    return homogeneous(solve(system)).reshape(-1, 3, 4)


def lifted(
    camera: torch.Tensor,
    pixels: torch.Tensor,
    spreads: torch.Tensor,
    usual: torch.Tensor,
    usual_spreads: torch.Tensor,
) -> torch.Tensor:
    """Return the (B, n, 3) points that best agree with their pixels and their `usual` places."""
    planes = camera[:, None, :2] - pixels[..., None] * camera[:, None, 2:]
    sights = torch.cat([planes[..., :3], -planes[..., 3:]], -1) / spreads[..., None]
    axes = torch.eye(3, device=usual.device).expand(*usual.shape, 3)
    habits = torch.cat([axes, usual[..., None]], -1) / usual_spreads[..., None]
    return solve(_normal(sights) + _normal(habits))
