# The least that the benchmarks need built. A query costs the same whatever the weights are.
training: {steps: 1}
datasets:
  translation_vp: {demos: 5, validation_demos: 1}
