# The default preset: the paper's demos and grids whole, at 112 px, for a CPU.
# Other config files are merged over this one. config/README.md explains every key.
results: results
build: [rot, trans]
seeds: [0]

render: {resolution: 112, detail: fast}
training: {steps: 600, batch_size: 32, learning_rate: 1.0e-3, backbone_learning_rate: 3.0e-4}

layouts:
  fixed: {}
  scattered:
    scatter: {x_m: [-0.18, 0.08], y_m: [-0.18, 0.18], min_gap_m: 0.18}
  stock: {resets: true}
  shuffled: {shuffle: {shift_m: 0.03, basket_shift_m: 0.06}}

grids:
  rotation:
    label: Orbits
    axes:
      theta_deg: {first: 0, last: 25, count: 8}
      phi_deg: [0, 45, 90, 135, 180, 225, 270, 315]
    episodes: 3
  translation:
    label: Shifts
    axes:
      dx_m: [-0.15, -0.075, 0, 0.075, 0.15]
      dy_m: [-0.10, -0.05, 0, 0.05, 0.10]
    episodes: 1
  # Training cameras. As grids to evaluate on, they use the validation starts.
  five_cameras:
    label: Training cameras
    axes: {dx_m: [-0.10, 0.10], dy_m: [-0.075, 0.075]}
    poses: [{}]
    episodes: 10
    starts: validation
  stock_camera: {label: Stock camera, poses: [{}], episodes: 24, starts: validation}

  # LIBERO-Plus's own 1,599 cameras, each in its own task, once, from the first stored start.
  libero_plus: {label: LIBERO-Plus, libero_plus: all, starts: libero, first_start: 0}
  # Only a sample of its kinds of move: orbits, distances, and turns in place.
  plus:
    label: Large moves
    axes:
      - {azimuth_deg: [-75, -45, -15, 15, 45, 75], elevation_deg: [0, 15]}
      - {distance_scale: [1.15, 1.4, 1.7, 2.0]}
      - {pan_deg: [-10, 10], tilt_deg: [-10, 10]}
    episodes: 3
  # Random poses over the ranges of the test grids, with validation starts: choose on these.
  val_rotation: &val_rotation
    label: Random orbits
    random: {count: 40, seed: 1, ranges: {theta_deg: [0, 25], phi_deg: [0, 360]}}
    starts: validation
  val_rim:
    label: Orbits of 25°
    random: {count: 24, seed: 2, ranges: {theta_deg: [25, 25], phi_deg: [0, 360]}}
    starts: validation
  val_translation:
    label: Random shifts
    random: {count: 24, seed: 3, ranges: {dx_m: [-0.15, 0.15], dy_m: [-0.10, 0.10]}}
    starts: validation
  val_plus:
    label: Random large moves
    random:
      count: 30
      seed: 4
      ranges:
        - {azimuth_deg: [-75, 75], elevation_deg: [0, 15]}
        - {distance_scale: [1.15, 2.0]}
        - {pan_deg: [-10, 10], tilt_deg: [-10, 10]}
    starts: validation
  val_nudged: {<<: *val_rotation, label: Nudged object, disturbance: {nudge_m: 0.05}}
  off_by_1:
    <<: *val_rotation
    label: Off by 1 cm and 1°
    disturbance: {calibration_error_m: 0.01, calibration_error_deg: 1}
  off_by_2:
    <<: *val_rotation
    label: Off by 2 cm and 2°
    disturbance: {calibration_error_m: 0.02, calibration_error_deg: 2}
  off_by_3:
    <<: *val_rotation
    label: Off by 3 cm and 3°
    disturbance: {calibration_error_m: 0.03, calibration_error_deg: 3}
  # The cameras that the `simulator` recipe renders its demos from.
  spread:
    label: Many training cameras
    random:
      count: 400
      ranges: &spread
        - {theta_deg: [12, 29], phi_deg: [0, 360]}
        - {theta_deg: [0, 29], phi_deg: [0, 360]}
        - {dx_m: [-0.18, 0.18], dy_m: [-0.12, 0.12]}
    starts: validation

datasets:
  extra_views: {cameras: spread, demos: 50, views: 2}
  translation_vp: {cameras: five_cameras, demos: 50}
  single_camera: {cameras: stock_camera, demos: 50}
  rotation_vp: {cameras: rotation, demos: 640, validation_demos: 64}

augmentations:
  none: {}
  crop: {shift_px: 80}
  perspective: {perspective: 0.15}
  rotation: {rotation_deg: 10}
  shear: {shear: 0.10}
  all: {rotation_deg: 10, shear: 0.10, perspective: 0.10, shift_px: 35, window: 0.85}
  moved_camera:
    {probability: 0.9, camera_moves: *spread, shift_px: 10, border: mirror, lighting: 0.3, patches: 3}
  any_camera:
    probability: 0.9
    camera_moves:
      - {theta_deg: [0, 20], phi_deg: [0, 360], distance_scale: [0.85, 1.3]}
      - {azimuth_deg: [-30, 30], distance_scale: [1, 2.1]}
    rotation_deg: 25
    shear: 0.15
    shift_px: 60
    border: mirror
    lighting: 0.3
    patches: 3
  jitter: {probability: 0.9, shift_px: 16, rotation_deg: 2, border: mirror, lighting: 0.1, patches: 1}

models:
  # The paper's main comparison, and the control that it lacks.
  none: {label: No augmentation, augmentation: none}
  crop: {label: Crop, augmentation: crop}
  all: {label: All augmentations, augmentation: all}
  blind: {label: Blind (no image), network: {backbone: null}}

  # The same where a policy has to see.
  none_scattered: &none_scattered
    label: No augmentation
    layout: scattered
    augmentation: none
    # As many samples as on `fixed`, in four times as many steps.
    training: &small_batches {steps: 2400, batch_size: 8}
  crop_scattered: {<<: *none_scattered, label: Crop, augmentation: crop}
  all_scattered: {<<: *none_scattered, label: All augmentations, augmentation: all}
  blind_scattered: {<<: *none_scattered, label: Blind (no image), network: {backbone: null}}

  # One augmentation at a time, and the policy's options.
  perspective: {label: Perspective, augmentation: perspective}
  rotation: {label: Rotation, augmentation: rotation}
  shear: {label: Shear, augmentation: shear}
  crop_keypoint: {label: Crop + keypoint, augmentation: crop, network: {keypoint: true}}
  crop_dinov2:
    label: Crop + frozen DINOv2
    augmentation: crop
    network: {backbone: vit_small_patch14_reg4_dinov2.lvd142m, frozen: true}

  # One training camera.
  none_single: {label: "One camera, no augmentation", dataset: single_camera}
  crop_single: {label: "One camera, crop", dataset: single_camera, augmentation: crop}
  all_single: {label: "One camera, all", dataset: single_camera, augmentation: all}
  curriculum_single:
    label: One camera, crop then none
    dataset: single_camera
    augmentation: crop
    schedule: {0.5: none}

  # Trained at the rotation grid's own poses: briefly, and 18 times as long.
  short: {label: "64 poses, short", dataset: rotation_vp, augmentation: perspective}
  long:
    label: 64 poses, long
    dataset: rotation_vp
    augmentation: perspective
    training: {steps: 10800, checkpoints: 6}
  long_sixth: {label: "64 poses, long, at 1/6", checkpoint: {of: long, number: 1}}
  long_half: {label: "64 poses, long, at 1/2", checkpoint: {of: long, number: 3}}

  # Policies that survive a moved camera, by what the user has. See docs/recipes.md.
  calibrated: &calibrated
    label: Calibrated recipe
    layout: scattered
    augmentation: any_camera
    network: {head: locate, calibrated: true}
    training: &locating
      <<: [*small_batches, &brisk {learning_rate: 2.0e-3, backbone_learning_rate: 1.0e-3}]
  image_only: &image_only
    label: Image recipe
    layout: scattered
    augmentation: moved_camera
    network: {head: locate}
    training: *locating
  rerendered: &rerendered
    {<<: *image_only, label: Simulator recipe, dataset: extra_views, augmentation: jitter}
  calibrated_fixed: {<<: *calibrated, layout: fixed, training: *brisk}
  image_only_fixed: {<<: *image_only, layout: fixed, training: *brisk}
  rerendered_fixed: {<<: *rerendered, layout: fixed, training: *brisk}
  # Each with one part taken away.
  calibrated_plain: {<<: *calibrated, label: "Calibrated, no augmentation", augmentation: none}
  locate_jitter: {<<: *image_only, label: "Locating head, no moved views", augmentation: jitter}
  locate_plain: {<<: *image_only, label: "Locating head, plain frames", augmentation: none}
  direct_moved: {<<: *none_scattered, label: "Paper's head, imitated moves", augmentation: moved_camera}
  direct_rerendered:
    {<<: *none_scattered, label: "Paper's head, rendered views", dataset: extra_views, augmentation: jitter}

tables:
  rot: {kind: rotation, grid: rotation, models: [none, all, crop], controls: [blind]}
  trans: {kind: translation, grid: translation, models: [none, all, crop], controls: [blind]}
  rot_scattered:
    kind: rotation
    grid: rotation
    models: &scattered [none_scattered, all_scattered, crop_scattered]
    controls: [blind_scattered]
  trans_scattered:
    {kind: translation, grid: translation, models: *scattered, controls: [blind_scattered]}
  rot_augmentations:
    kind: rotation
    grid: rotation
    models: &augmentations [none, crop, perspective, rotation, shear, all]
  trans_augmentations: {kind: translation, grid: translation, models: *augmentations}
  rot_policies: {kind: rotation, grid: rotation, models: &policies [crop, crop_keypoint, crop_dinov2]}
  trans_policies: {kind: translation, grid: translation, models: *policies}
  rot_single:
    kind: rotation
    grid: rotation
    models: &single [none_single, all_single, crop_single, curriculum_single, none]
  trans_single: {kind: translation, grid: translation, models: *single}
  rot_length: {kind: rotation, grid: rotation, models: [short, long_sixth, long_half, long]}
  # The check that training has worked: validation starts at the training cameras.
  validation: {kind: translation, grid: five_cameras, models: [none, all, crop], controls: [blind]}
  robust:
    kind: summary
    grid: [rotation, translation]
    models: &robust [none_scattered, all_scattered, crop_scattered, image_only, rerendered, calibrated]
    controls: [blind_scattered]
  rot_robust: {kind: rotation, grid: rotation, models: *robust, controls: [blind_scattered]}
  rot_recipes: {kind: rotation, grid: rotation, models: &recipes [image_only, rerendered, calibrated]}
  plus: {kind: summary, grid: plus, models: calibrated}
  recipes_validation:
    {kind: summary, grid: [val_rotation, val_rim, val_translation, val_nudged], models: *recipes}
  calibration:
    {kind: calibration, grid: [val_rotation, off_by_1, off_by_2, off_by_3], models: calibrated}
  heads:
    kind: summary
    grid: [rotation, translation]
    models: [none_scattered, direct_moved, direct_rerendered, locate_plain, image_only, rerendered]
  ablation:
    kind: summary
    grid: [val_rotation, val_rim]
    models: [calibrated, calibrated_plain, rerendered, image_only, locate_jitter, direct_moved]
