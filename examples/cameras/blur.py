import cv2


def blur(image, rng, most_px):
    """Blur a (side, side, 3) uint8 frame. Drawing from `rng` alone keeps training repeatable."""
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.1, most_px))
