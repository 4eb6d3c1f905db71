import numpy as np
import pytest

from viewshift.common.errors import ViewshiftError
from viewshift.data.augment import augment
from viewshift.data.settings import Augmentation
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform

CAMERA = TABLETOP.camera.matrix(112)
WHITE = np.full((112, 112, 3), 255, np.uint8)


def matrices(count=400, **settings):
    rng = np.random.default_rng(0)
    return np.array(
        [augment(WHITE, CAMERA, Augmentation(**settings), rng).warp for _ in range(count)]
    )


@pytest.mark.parametrize("probability", [0, 0.2, 0.5, 1])
def test_a_warp_fires_with_its_probability(probability):
    fired = (matrices(probability=probability, shift_px=80) != np.eye(3)).any(axis=(1, 2))
    assert fired.mean() == pytest.approx(probability, abs=0.06)


def test_pixel_amounts_scale_with_the_resolution():
    shifts = matrices(probability=1, shift_px=80)[:, :2, 2]
    assert (shifts.min(), shifts.max()) == pytest.approx((-20, 20), abs=0.3)


@pytest.mark.parametrize(
    ("strength", "measure", "reach"),
    [
        ({"rotation_deg": 10}, lambda m: np.degrees(np.arcsin(m[:, 1, 0])), 10),
        ({"shear": 0.1}, lambda m: m[:, 0, 1], 0.1),
        ({"perspective": 0.15}, lambda m: m[:, 2, 0] * 56, 0.15),
    ],
)
def test_each_warp_alone_spans_its_strength(strength, measure, reach):
    values = measure(matrices(probability=1, **strength))
    assert (values.min(), values.max()) == pytest.approx((-reach, reach), rel=0.03)


@pytest.mark.parametrize(("border", "darkest"), [("black", 0), ("edge", 255), ("mirror", 255)])
def test_border_fill(border, darkest):
    settings = Augmentation(probability=1, shift_px=80, border=border)
    assert augment(WHITE, CAMERA, settings, np.random.default_rng(0)).image.min() == darkest


@pytest.fixture
def mine(tmp_path, request):
    def with_function(body, image=WHITE):
        file = tmp_path / f"{request.node.name}.py"
        file.write_text(f"import numpy as np\ndef f(image, rng, by): return {body}")
        settings = Augmentation(probability=1, function=f"{file}:f", options={"by": "1e1"})
        return augment(image, CAMERA, settings, np.random.default_rng(0))

    return with_function


def test_a_users_function_that_moves_pixels_moves_the_camera_too(mine):
    shifted = mine(
        "np.roll(image, int(by), 1), [[1, 0, by], [0, 1, 0], [0, 0, 1]]",
        WHITE * np.eye(112, dtype=np.uint8)[..., None],
    )
    assert shifted.image[0, 10].all() and not shifted.image[0, 0].any()
    assert np.allclose(
        transform(TABLETOP.pivot, shifted.camera), transform(TABLETOP.pivot, CAMERA) + [10, 0]
    )


def test_a_users_function_must_return_a_frame(mine):
    with pytest.raises(ViewshiftError, match="must return a uint8 image.*gave float64"):
        mine("image / by")
