"""The whole config, checked across stages, and what the workflow derives from it."""
