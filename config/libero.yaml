# LIBERO's standard score for your own policies: every libero_spatial task from its 50 stored starts,
# at the stock camera, within the 220 steps that openpi allows. See docs/your-policy.md.
results: results/libero
build: standard

render: {detail: stock}
rollout: {max_steps: 220, release_steps: 0}

grids:
  task0: &stored {task: 0, poses: [{}], starts: libero, episodes: 50}
  task1: {<<: *stored, task: 1}
  task2: {<<: *stored, task: 2}
  task3: {<<: *stored, task: 3}
  task4: {<<: *stored, task: 4}
  task5: {<<: *stored, task: 5}
  task6: {<<: *stored, task: 6}
  task7: {<<: *stored, task: 7}
  task8: {<<: *stored, task: 8}
  task9: {<<: *stored, task: 9}

tables:
  standard:
    kind: standard
    grid: [task0, task1, task2, task3, task4, task5, task6, task7, task8, task9]
