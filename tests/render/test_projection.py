import numpy as np
import pytest

from spatial import PLATE
from viewshift.data.augment import augment
from viewshift.data.settings import Augmentation
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform
from viewshift.geometry.pose import Pose
from viewshift.render.stock import StockRenderer
from viewshift.render.visuals import load_visuals
from viewshift.tasks.world import WorldState

POSES = [
    Pose(),
    Pose(theta_deg=25, phi_deg=135),
    Pose(dx_m=0.15, dy_m=-0.1, dz_m=0.1),
    Pose(azimuth_deg=30, elevation_deg=15, distance_scale=1.4, pan_deg=5, tilt_deg=-5),
]


def plate_in(frame):
    """Return the mean (u, v) of the pixels that are mostly blue."""
    return np.argwhere(frame[..., 2].astype(int) - frame[..., 0] > 110).mean(axis=0)[::-1]


@pytest.fixture(scope="module")
def blue_plate(spatial):
    """A renderer in which the plate glows in pure blue."""
    model = (scene := load_visuals(spatial.source)).model
    material = model.geom_matid[model.body(PLATE).geomadr[0]]
    model.mat_texid[material], model.mat_rgba[material] = -1, [0, 0, 1, 1]
    model.mat_emission[material], model.mat_specular[material] = 1, 0
    return StockRenderer(scene, 224)


@pytest.mark.parametrize("pose", POSES, ids=lambda pose: pose.name)
def test_the_plate_projects_onto_its_pixels(sim, blue_plate, pose):
    sim.reset(sim.rest_qpos)
    camera = pose.camera(TABLETOP)
    centre = transform(sim.objects.position(PLATE) + [0, 0, 0.01], camera.matrix(224))
    assert centre == pytest.approx(plate_in(blue_plate.render(WorldState(sim.qpos), camera)), abs=2)


def test_a_warped_point_stays_on_its_object(sim, blue_plate):
    sim.reset(sim.rest_qpos)
    frame = blue_plate.render(WorldState(sim.qpos), TABLETOP.camera)
    centre = plate_in(frame)
    settings = Augmentation(probability=1, shift_px=20, rotation_deg=10, shear=0.1, perspective=0.1)
    rng, moves = np.random.default_rng(0), []
    for _ in range(10):
        changed = augment(frame, TABLETOP.camera.matrix(224), settings, rng)
        found = plate_in(changed.image)
        assert transform(centre, changed.warp) == pytest.approx(found, abs=1)
        moves.append(np.linalg.norm(found - centre))
    assert np.mean(moves) > 5


@pytest.mark.parametrize("move", [{"theta_deg": 20, "phi_deg": 160}, {"dx_m": 0.1, "dy_m": 0.1}])
def test_an_imitated_camera_move_puts_the_plate_where_a_real_one_does(sim, blue_plate, move):
    settings = Augmentation(probability=1, camera_moves={key: (v, v) for key, v in move.items()})
    frame = blue_plate.render(WorldState(sim.rest_qpos), TABLETOP.camera)
    guess = augment(frame, TABLETOP.camera.matrix(224), settings, np.random.default_rng(0))
    real = blue_plate.render(WorldState(sim.rest_qpos), Pose(**move).camera(TABLETOP))
    before, guessed, seen = map(plate_in, (frame, guess.image, real))
    # The plate's rim stands 2 cm above the plane that the warp is exact for.
    assert guessed == pytest.approx(seen, abs=4)
    assert transform(before, guess.warp) == pytest.approx(guessed, abs=1)
    assert np.linalg.norm(seen - before) > 15
