"""Random changes to training images."""

from dataclasses import dataclass

import cv2
import numpy as np

from viewshift.common.arrays import FloatArray, Image
from viewshift.common.errors import ViewshiftError
from viewshift.common.plugins import load
from viewshift.data.moved_view import source_pixels, table_homography
from viewshift.data.settings import PAPER_RESOLUTION, Augmentation, Border
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.geometry.ranges import draw_parameters
from viewshift.geometry.warp import Warp

_BORDERS = {
    "black": cv2.BORDER_CONSTANT,
    "edge": cv2.BORDER_REPLICATE,
    "mirror": cv2.BORDER_REFLECT,
}
_PATCH_SIDES = 0.05, 0.25


@dataclass(frozen=True)
class Augmented:
    """An image, the (3, 3) warp that moved its contents, and the (3, 4) camera that it imitates."""

    image: Image
    warp: FloatArray
    camera: FloatArray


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
    image: Image, camera: FloatArray, augmentation: Augmentation, rng: np.random.Generator
) -> Augmented:
    """Return `image`, taken with the (3, 4) `camera`, changed or not as chance has it."""
    fires, amounts = rng.random() < augmentation.probability, rng.uniform(-1, 1, 7)
    if not fires:
        return Augmented(image, np.eye(3), camera)
    side, warp = len(image), scaled_warp(augmentation, amounts)
    matrix = np.eye(3) if warp == Warp() else warp.matrix(side)
    if augmentation.camera_moves:
        pose = Pose.model_construct(None, **draw_parameters(augmentation.camera_moves, rng))
        shown = matrix @ pose.camera(TABLETOP).matrix(side)
        u, v = source_pixels(camera, shown, side)
        border = _BORDERS[augmentation.border]
        image = np.asarray(cv2.remap(image, u, v, cv2.INTER_LINEAR, borderMode=border))
        matrix = table_homography(camera, shown)
    else:
        shown = matrix @ camera
        image = warp_image(image, matrix, augmentation.border)
    if augmentation.function:
        image, moved = apply_function(image, augmentation, rng)
        matrix, shown = moved @ matrix, moved @ shown
    return Augmented(_disguise(image, augmentation, rng), matrix, shown)


def apply_function(
    image: Image, augmentation: Augmentation, rng: np.random.Generator
) -> tuple[Image, FloatArray]:
    """Return what the user's function makes of `image`, and the (3, 3) warp that it reports."""
    assert augmentation.function
    answer = load(augmentation.function)(image, rng, **augmentation.options)
    changed, warp = (
        answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, np.eye(3))
    )
    changed, warp = np.array(changed), np.asarray(warp)
    if (changed.dtype, changed.shape, warp.shape) != (image.dtype, image.shape, (3, 3)):
        raise ViewshiftError(
            f"{augmentation.function} must return a uint8 image of shape {image.shape}, alone or "
            f"with a (3, 3) warp. It gave {changed.dtype} {changed.shape} and {warp.shape}."
        )
    return changed, warp


def _disguise(image: Image, augmentation: Augmentation, rng: np.random.Generator) -> Image:
    """Paint patches over `image` in place, and vary its brightness and contrast."""
    for _ in range(augmentation.patches):
        size = (rng.uniform(*_PATCH_SIDES, 2) * len(image)).astype(int)
        top, left = rng.integers(0, len(image) - size)
        image[top : top + size[0], left : left + size[1]] = rng.uniform(0, 225) + rng.uniform(
            0, 30, 3
        )
    if not augmentation.lighting:
        return image
    gain, contrast = 1 + rng.uniform(-1, 1, 2) * augmentation.lighting
    levels = gain * 128 + gain * contrast * (np.arange(256) - 128)
    return np.asarray(cv2.LUT(image, levels.clip(0, 255).astype(np.uint8)), np.uint8)
