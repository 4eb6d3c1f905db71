# The runs whose records are kept. Each model is evaluated on each grid.
# `preset` names a file in config/, if it is not the default one.
- models: [none, crop, all, none_scattered, crop_scattered, all_scattered, image_only, rerendered, calibrated]
  seeds: [0, 1, 2]
  grids: [rotation, translation]
- models: [image_only, rerendered, calibrated]
  seeds: 0
  grids: [plus, val_rotation, val_rim, val_translation, val_nudged]
- models: [locate_plain, direct_moved, direct_rerendered]
  seeds: 0
  grids: [rotation, translation]
- models: calibrated
  seeds: 0
  grids: [off_by_1, off_by_2, off_by_3]
- models:
    [blind, blind_scattered, perspective, rotation, shear, crop_keypoint, crop_dinov2,
     none_single, crop_single, all_single, curriculum_single, short, long_sixth, long_half, long]
  seeds: 0
  grids: [rotation, translation]
- preset: full
  models: [none_448, crop_448, all_448]
  seeds: 0
  grids: &all [rotation, translation, five_cameras, val_rotation, val_translation]
- preset: gap
  models: [none_brief, crop_brief, all_brief]
  seeds: 0
  grids: *all
- preset: gap
  models: [none, crop, all]
  seeds: [0, 1, 2]
  grids: [val_rotation, val_translation, val_rotation_stored, val_translation_stored]
- preset: gap
  models:
    [none_displaced, crop_displaced, all_displaced, none_skipping, crop_skipping, all_skipping,
     none_first, crop_first, all_first, none_last, crop_last, all_last]
  seeds: [0, 1, 2]
  grids: [val_rotation, val_translation]
- preset: gap
  models: [none_displaced, crop_displaced, all_displaced]
  seeds: [0, 1, 2]
  grids: [rotation, translation]
- preset: gap
  models: [none_19k, none_38k, none_77k, crop_19k, crop_38k, crop_77k]
  seeds: 0
  grids: five_cameras
- preset: noisy
  models: [none_noisy, crop_noisy, all_noisy]
  seeds: 0
  grids: [val_rotation, val_translation]
- preset: suites
  models:
    [spatial, spatial_act, spatial-other_object, spatial_blind,
     object, object_act, object-other_object, object_blind]
  seeds: 0
  grids: [libero_plus, libero_plus_again, stored]
- preset: suites
  models: [shuffled, shuffled_act, shuffled-other_object, shuffled_blind]
  seeds: 0
  grids: libero_plus
- preset: suites
  models:
    [object, shuffled, no_hand, no_memory, no_neighbours, no_backing_off, one_camera,
     spatial, spatial_no_hand, spatial_no_memory, spatial_no_neighbours, spatial_no_backing_off]
  seeds: 0
  grids: val_cameras
