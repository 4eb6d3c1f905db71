# A camera as MuJoCo gives it, in the world frame: it looks along its −z axis, and +y is up.
- {cam_x: 0.7, cam_y: 0.1, cam_z: 1.55, quat_w: 0.59, quat_x: 0.31, quat_y: 0.35, quat_z: 0.66}
