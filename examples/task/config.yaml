task: on the stove
results: results/stove
