# LIBERO's usual four-suite table for your own policies: each task from its 50 stored starts, at the
# stock camera, within its suite's step limit. See docs/your-policy.md.
results: results/libero
build: standard
tasks: [libero_spatial, libero_object, libero_goal, libero_10]

rollout: {max_steps: suite, release_steps: 0}

grids:
  stored: {label: Stock camera, poses: [{}], starts: libero, episodes: 50}

tables:
  standard: {kind: standard, grid: stored}
  libero_plus: {kind: moves, grid: libero_plus}
