grids:
  rig: {poses: examples/cameras/rig.csv}
  calibrated: {poses: examples/cameras/calibrated.yaml, episodes: 2}
datasets:
  rig: {cameras: rig, demos: 8, validation_demos: 1}
augmentations:
  blur: {function: "examples/cameras/blur.py:blur", options: {most_px: 1.5}, shift_px: 40}
models:
  blurred: {label: Blur and crop, dataset: rig, augmentation: blur}
tables:
  mine: {kind: summary, grid: [rig, calibrated], models: [crop, blurred]}
