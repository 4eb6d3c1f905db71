# The paper's three models, learnt from less tidy demos. See docs/report.md.
results: results/noisy
build: []

expert: {via_noise_m: 0.05, grasp_noise_m: 0.01}

models:
  none_noisy: {checkpoint: {of: none}}
  crop_noisy: {checkpoint: {of: crop}}
  all_noisy: {checkpoint: {of: all}}
