"""Random warps of training images."""

import cv2
import numpy as np

from viewshift.common.arrays import FloatArray, Image
from viewshift.data.settings import PAPER_RESOLUTION, Augmentation, Border
from viewshift.geometry.warp import Warp

_BORDERS = {
    "black": cv2.BORDER_CONSTANT,
    "edge": cv2.BORDER_REPLICATE,
    "mirror": cv2.BORDER_REFLECT,
}


def scaled_warp(augmentation: Augmentation, amounts: FloatArray) -> Warp:
    """Return the warp at 7 `amounts` from -1 to 1, each a share of one of the strengths."""
    shift = amounts[:2] * augmentation.shift_px / PAPER_RESOLUTION
    shear, keystone = amounts[3:5] * augmentation.shear, amounts[5:] * augmentation.perspective
    return Warp(
        shift=(shift[0], shift[1]),
        rotation_deg=amounts[2] * augmentation.rotation_deg,
        shear=(shear[0], shear[1]),
        keystone=(keystone[0], keystone[1]),
        window=augmentation.window,
    )


def warp_image(image: Image, matrix: FloatArray, border: Border) -> Image:
    """Return `image` under a homography, at the same size."""
    warped = cv2.warpPerspective(image, matrix, image.shape[1::-1], borderMode=_BORDERS[border])
    return np.asarray(warped, np.uint8)


def augment(
    image: Image, augmentation: Augmentation, rng: np.random.Generator
) -> tuple[Image, FloatArray]:
    """Return the image, warped or not as chance has it, and the homography that was applied."""
    fires, warp = (
        rng.random() < augmentation.probability,
        scaled_warp(augmentation, rng.uniform(-1, 1, 7)),
    )
    if not fires or warp == Warp():
        return image, np.eye(3)
    matrix = warp.matrix(len(image))
    return warp_image(image, matrix, augmentation.border), matrix
