datasets:
  teleoperated: {file: demos.hdf5, cameras: five_cameras}
models:
  teleoperated: {label: "Teleoperated, crop", dataset: teleoperated, augmentation: crop}
tables:
  mine: {kind: translation, grid: translation, models: [crop, teleoperated]}
