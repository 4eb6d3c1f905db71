# The runs behind the report, at the default preset. Each model is evaluated on each grid.
- models: [none, crop, all, none_scattered, crop_scattered, all_scattered, image_only, rerendered, calibrated]
  seeds: [0, 1, 2]
  grids: [rotation, translation]
- models: [image_only, rerendered, calibrated]
  seeds: 0
  grids: plus
- models:
    [blind, blind_scattered, image_only_fixed, rerendered_fixed, calibrated_fixed,
     perspective, rotation, shear, crop_keypoint, crop_dinov2,
     none_single, crop_single, all_single, curriculum_single, short, long_sixth, long_half, long]
  seeds: 0
  grids: [rotation, translation]
