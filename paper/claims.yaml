# The original study's claims, in our words, and the tests that decide each.
#
# A test takes the 95% interval of one quantity. It holds if the whole interval is `above` or
# `below` its bound, and fails if none of it is. A claim is reproduced if all its tests hold, not
# reproduced if any fails, and otherwise undecided. With fewer than three training runs behind it,
# a test neither holds nor fails. A claim is not testable here if one of its comparisons does not
# hold, and `minus` already succeeds at a rate of 0.95, divided by `times` if that is given.
#
# The quantity is `of`'s rate, or its paired difference from `minus`: of placing on the rotation
# grid, and of grasp+ on the translation grid. `theta` keeps the cells within that range.
- claim: Crop beats no augmentation under translation
  published: crop 10 of 25, none 2
  tests: {of: crop, minus: none, grid: translation, above: 0}
- claim: It does so fivefold
  published: the same
  tests: {of: crop, minus: none, times: 5, grid: translation, above: 0}
- claim: Crop is best overall under rotation
  published: crop 19%, all 11%, none 6%
  tests:
    - {of: crop, minus: all, above: 0}
    - {of: crop, minus: none, above: 0}
- claim: All augmentations together are best at middling angles
  published: 7.1° to 21.4°
  tests:
    - {of: all, minus: crop, theta: [7, 22], above: 0}
    - {of: all, minus: none, theta: [7, 22], above: 0}
- claim: They cost success at the stock camera
  published: all 21%, crop 63%
  tests: {of: all, minus: crop, theta: [0, 0], below: 0}
- claim: Without augmentation, five cameras are no better than one
  published: 2 of 25 for both
  tests: {of: none, minus: none_single, grid: translation, below: 0.1}
- claim: One camera without augmentation is fine at its pose and poor overall
  published: 67% at its pose, 20% overall
  tests:
    - {of: none_single, theta: [0, 0], above: 0.5}
    - {of: none_single, below: 0.5}
- claim: One camera with crop is sharp at its pose and worse away from it
  published: 88% at its pose
  tests:
    - {of: crop_single, theta: [0, 0], above: 0.75}
    - {of: crop_single, minus: none_single, theta: [1, 25], below: 0}
- claim: One camera with all augmentations is poor
  published: all 10%, none 20%
  tests: {of: all_single, minus: none_single, below: 0}
- claim: Rotation, shear and perspective suit a rotated camera
  published: no figure
  tests:
    - {of: rotation, minus: none, above: 0}
    - {of: shear, minus: none, above: 0}
    - {of: perspective, minus: none, above: 0}
- claim: Crop suits a shifted camera better than they do
  published: no figure
  tests:
    - {of: crop, minus: rotation, grid: translation, above: 0}
    - {of: crop, minus: shear, grid: translation, above: 0}
    - {of: crop, minus: perspective, grid: translation, above: 0}
- claim: With one camera, the curriculum beats crop alone and none
  published: 11 of 25
  tests:
    - {of: curriculum_single, minus: crop_single, grid: translation, above: 0}
    - {of: curriculum_single, minus: none_single, grid: translation, above: 0}
- claim: On the 64-pose set, 18 times the training is worse
  published: long 6%, short 26%
  tests: {of: long, minus: short, below: 0}
- claim: Validation loss does not predict success
  published: no figure
  # Spearman's correlation over the runs that share one validation set. Predicting makes it negative.
  tests:
    - quantity: loss_correlation
      name: fixed
      of: [none, crop, all]
      above: -0.5
    - quantity: loss_correlation
      name: scattered
      of: [none_scattered, crop_scattered, all_scattered]
      above: -0.5
- claim: Beyond 15°, misses aim 5 to 10 cm off
  published: about 30 rollouts
  tests:
    - {quantity: median_miss_cm, of: &main [none, crop, all], theta: [15, 25], above: 5}
    - {quantity: median_miss_cm, of: *main, theta: [15, 25], below: 10}
- claim: A wrong target, closing early and drift make up most failures
  published: about 30 rollouts
  tests: {quantity: named_failures, of: *main, above: 0.5}
