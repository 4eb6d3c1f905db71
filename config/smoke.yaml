# Every rule, tiny, through the real simulator. Its numbers mean nothing.
results: results/smoke
build: [rot, trans]

render: {resolution: 56}
training: {steps: 20, batch_size: 8}
rollout: {max_steps: 200}
style: {dpi: 100}

grids:
  rotation:
    axes: {theta_deg: [0, 25], phi_deg: [0, 90]}
    episodes: 1
  translation:
    axes: {dx_m: [0, 0.15], dy_m: [0]}
  five_cameras: {episodes: 1}

datasets:
  translation_vp: {demos: 5, validation_demos: 1}
  single_camera: {demos: 2, validation_demos: 1}
  rotation_vp: {demos: 8, validation_demos: 1}
  extra_views: {demos: 2, validation_demos: 1}

models:
  blind: {training: {steps: 600, batch_size: 32}}
  long: {training: {steps: 60}}

videos:
  - {model: blind, grid: rotation}
