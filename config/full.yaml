# The paper's 448 px with stock rendering, for a GPU.
results: results/full
request_gpu: true
# A job takes seconds to load the scene into OpenGL.
job_per: 4

render: {resolution: 448, detail: stock}
# The shortest training tried with which the paper's three models pass validation. See docs/protocol.md.
training: {steps: 150, threads: 8}

models:
  long: {training: {steps: 2700}}
  # The paper's three models, under the names that their committed records have.
  none_448: {label: "No augmentation, 448 px", checkpoint: {of: none}}
  crop_448: {label: "Crop, 448 px", checkpoint: {of: crop}}
  all_448: {label: "All augmentations, 448 px", checkpoint: {of: all}}
