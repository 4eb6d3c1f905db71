# Why our rates differ from the published ones, and why the baselines fail on `scattered`.
# Each model changes one thing.
# It shares the default preset's folder and its trained policies. See docs/report.md.
build: []

layouts:
  displaced: {shift_m: 0.04}

grids:
  val_rotation_stored:
    label: Random orbits, stored starts
    random: {count: 40, seed: 1, ranges: {theta_deg: [0, 25], phi_deg: [0, 360]}}
    starts: libero
  val_translation_stored:
    label: Random shifts, stored starts
    random: {count: 24, seed: 3, ranges: {dx_m: [-0.15, 0.15], dy_m: [-0.10, 0.10]}}
    starts: libero

models:
  # As short as full.yaml's training, so that only the frames differ from its models.
  none_brief: {augmentation: none, training: &brief {steps: 150}}
  crop_brief: {augmentation: crop, training: *brief}
  all_brief: {augmentation: all, training: *brief}
  none_displaced: {checkpoint: {of: none}, layout: displaced}
  crop_displaced: {checkpoint: {of: crop}, layout: displaced}
  all_displaced: {checkpoint: {of: all}, layout: displaced}
  none_skipping: {checkpoint: {of: none}, rollout: {skip_reached: true}}
  crop_skipping: {checkpoint: {of: crop}, rollout: {skip_reached: true}}
  all_skipping: {checkpoint: {of: all}, rollout: {skip_reached: true}}
  none_first: {checkpoint: {of: none}, rollout: {gripper: first}}
  crop_first: {checkpoint: {of: crop}, rollout: {gripper: first}}
  all_first: {checkpoint: {of: all}, rollout: {gripper: first}}
  none_last: {checkpoint: {of: none}, rollout: {gripper: last}}
  crop_last: {checkpoint: {of: crop}, rollout: {gripper: last}}
  all_last: {checkpoint: {of: all}, rollout: {gripper: last}}
  # Would more training help on `scattered`? Each name gives the thousands of training samples.
  none_19k: &least {layout: scattered, training: {steps: 2400, batch_size: 8}}
  none_38k: &more {layout: scattered, training: {steps: 1200}}
  none_77k: &most {layout: scattered, training: {steps: 2400}}
  crop_19k: {<<: *least, augmentation: crop}
  crop_38k: {<<: *more, augmentation: crop}
  crop_77k: {<<: *most, augmentation: crop}
