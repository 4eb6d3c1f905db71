models:
  waypoints:
    label: Waypoints
    policy:
      class: examples/policy/waypoints.py:Waypoints
      checkpoint: examples/policy/waypoints.json
      options: {gain: 14}
tables:
  mine: {kind: translation, grid: translation, models: [crop, waypoints]}
