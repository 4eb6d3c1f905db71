models:
  served:
    label: My VLA
    policy:
      server: ws://127.0.0.1:8000  # Where you have started it.
      version: pi05_libero
tables:
  served: {kind: translation, grid: translation, models: served}
