"""Drawing a scene: colour, depth and segmentation."""
