# A made-up calibration, as ROS's camera_calibration writes it.
image_width: 640
image_height: 480
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [615.5, 0, 322.3, 0, 616.0, 238.8, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.12, 0.03, 0.001, -0.0002, 0]}
