"""Cameras, poses, grids and image warps, in NumPy."""
