"""Expert demos, their rendered caches, and augmentation."""
