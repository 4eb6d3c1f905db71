"""The Gymnasium environment, its starts and its wrappers."""
