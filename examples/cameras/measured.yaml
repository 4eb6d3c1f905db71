# Cameras as a lab measures them. See docs/cameras.md.
- name: front
  position: [1.3, 0.15, 0.7]
  quat_xyzw: [-0.5803, -0.6916, 0.3294, 0.2764]
  camera_axes: opencv
  frame: base
  calibration_file: front_camera_info.yaml
- {name: wide lens, fovy_deg: 70}
- {name: bumped wrist, wrist_tilt_deg: 8}
