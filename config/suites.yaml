# One policy for libero_spatial and one for libero_object. Each follows its instruction from one
# uncalibrated camera. See docs/recipes.md.
results: results/suites
build: [spatial_plus, object_plus, shuffled_plus]
job_per: grid

render: {resolution: 256}
expert: {slips: 0.2}
# Each target is where the demo's action aimed, and is followed for one frame's three steps.
frames: {chunk: 8, targets: aimed}
rollout: {max_steps: suite, release_steps: 0, servo: {min_steps: 3, max_steps: 3}}
training:
  {steps: 1000, batch_size: 16, learning_rate: 2.0e-3, backbone_learning_rate: 1.0e-3, threads: 2}

layouts:
  both: {shuffle: {stock_share: 0.3}}

grids:
  stored: {label: Stock camera, poses: [{}], starts: libero, episodes: 50}
  libero_plus_again: {label: "LIBERO-Plus, start 1", libero_plus: all, starts: libero, first_start: 1}
  # Cameras of our own over LIBERO-Plus's ranges, with validation starts: choose on these.
  val_cameras:
    label: Validation cameras
    random:
      count: 20
      seed: 5
      ranges:
        - {azimuth_deg: [-75, 75]}
        - {azimuth_deg: [-75, 75], elevation_deg: [15, 15]}
        - {azimuth_deg: [-75, 75], elevation_deg: [0, 15]}
        - {distance_scale: [1.15, 2.0]}
        - {pan_deg: [-10, 10], pitch_deg: [-10, 10]}
    starts: validation
  all_around:
    label: Training cameras
    random:
      count: 2000
      ranges:
        - &orbits
          {azimuth_deg: [-80, 80], elevation_deg: [-3, 18], distance_scale: [0.93, 1.1],
           pan_deg: [-3, 3], tilt_deg: [-3, 3], roll_deg: [-2, 2]}
        - *orbits
        - {<<: *orbits, azimuth_deg: [-6, 6], elevation_deg: [-3, 4], distance_scale: [1.05, 2.1]}
        - {<<: *orbits, azimuth_deg: [-6, 6], elevation_deg: [-3, 4], pan_deg: [-12, 12], tilt_deg: [-12, 12]}
    starts: validation

datasets:
  spatial: &demos
    {tasks: libero_spatial, demos: 50, validation_demos: 1, cameras: all_around, mixed: true,
     avoids: [libero_plus, stored, val_cameras]}
  object: {<<: *demos, tasks: libero_object, demos: 100}
  object_one_camera: {<<: *demos, tasks: libero_object, demos: 100, cameras: stored, avoids: []}

augmentations:
  slight: {probability: 0.8, shift_px: 14, rotation_deg: 2, border: edge}

models:
  spatial: &follow
    {label: Ours, layout: stock, dataset: spatial, augmentation: slight, network: {head: follow}}
  spatial_act: &act
    <<: *follow
    label: ACT
    network: {head: act}
    training: {learning_rate: 1.0e-4, backbone_learning_rate: 1.0e-4}
  spatial_blind: &blind {<<: *follow, label: Blind, network: {head: follow, backbone: null}}
  # One policy learns libero_object, and is tested on each of its two layouts.
  groceries: {<<: *follow, layout: both, dataset: object}
  groceries_act: {<<: *act, layout: both, dataset: object}
  groceries_blind: {<<: *blind, layout: both, dataset: object}
  shuffled: {label: Ours, layout: shuffled, checkpoint: {of: groceries}}
  shuffled_act: {label: ACT, layout: shuffled, checkpoint: {of: groceries_act}}
  object: {label: Ours, layout: stock, checkpoint: {of: groceries}}
  object_act: {label: ACT, layout: stock, checkpoint: {of: groceries_act}}
  shuffled_blind: {label: Blind, layout: shuffled, checkpoint: {of: groceries_blind}}
  object_blind: {label: Blind, layout: stock, checkpoint: {of: groceries_blind}}
  # What each part earns.
  no_hand: {label: No sightings of the hand, layout: shuffled, checkpoint: {of: groceries, without: hand}}
  no_memory: {label: No memory, layout: shuffled, checkpoint: {of: groceries, without: memory}}
  no_neighbours: {label: No regard for neighbours, layout: shuffled, checkpoint: {of: groceries, without: neighbours}}
  no_backing_off: {label: No backing off, layout: shuffled, checkpoint: {of: groceries, without: backing_off}}
  spatial_no_hand: {label: No sightings of the hand, checkpoint: {of: spatial, without: hand}}
  spatial_no_memory: {label: No memory, checkpoint: {of: spatial, without: memory}}
  spatial_no_neighbours: {label: No regard for neighbours, checkpoint: {of: spatial, without: neighbours}}
  spatial_no_backing_off: {label: No backing off, checkpoint: {of: spatial, without: backing_off}}
  groceries_one_camera: {<<: *follow, layout: both, dataset: object_one_camera}
  one_camera: {label: One training camera, layout: shuffled, checkpoint: {of: groceries_one_camera}}

tables:
  spatial_plus: &spatial
    kind: moves
    grid: libero_plus
    tasks: libero_spatial
    models: [spatial, spatial_act]
    controls: spatial_blind
    object_controls: spatial
  object_plus: &object
    <<: *spatial
    tasks: libero_object
    models: [object, object_act]
    controls: object_blind
    object_controls: object
  shuffled_plus: &shuffled
    <<: *object
    models: [shuffled, shuffled_act]
    controls: shuffled_blind
    object_controls: shuffled
  spatial_again: {<<: *spatial, grid: libero_plus_again}
  object_again: {<<: *object, grid: libero_plus_again}
  spatial_standard: {<<: *spatial, kind: standard, grid: stored}
  object_standard: {<<: *object, kind: standard, grid: stored}
  spatial_validation: {<<: *spatial, grid: val_cameras}
  object_validation: {<<: *object, grid: val_cameras}
  shuffled_validation: {<<: *shuffled, grid: val_cameras}
  parts:
    kind: moves
    grid: val_cameras
    tasks: libero_object
    models: [shuffled, no_hand, no_memory, no_neighbours, no_backing_off, one_camera]
  spatial_parts:
    kind: moves
    grid: val_cameras
    tasks: libero_spatial
    models: [spatial, spatial_no_hand, spatial_no_memory, spatial_no_neighbours, spatial_no_backing_off]
