# The paper's 448 px with stock rendering, for a GPU.
results: results/full
request_gpu: true

render: {resolution: 448, detail: stock}
training: {steps: 3000, threads: 8}

models:
  long: {training: {steps: 54000}}
