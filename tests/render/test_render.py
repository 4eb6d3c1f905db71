import os
import subprocess
import sys

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

import viewshift
from spatial import BOWL, PLATE
from viewshift.data.augment import augment
from viewshift.data.demos import read_demos
from viewshift.data.settings import Augmentation
from viewshift.env.environment import LiberoEnv
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform
from viewshift.geometry.grid import Grid
from viewshift.geometry.pose import Pose
from viewshift.render.detail import reduced_model
from viewshift.render.renderer import Renderer
from viewshift.sim.hand import Hand
from viewshift.tasks.cache import compiled
from viewshift.tasks.scene import Scene
from viewshift.tasks.source import load_source
from viewshift.tasks.world import WorldState

POSES = [
    Pose(),
    Pose(theta_deg=25, phi_deg=135),
    Pose(dx_m=0.15, dy_m=-0.1, dz_m=0.1),
    Pose(azimuth_deg=30, elevation_deg=15, distance_scale=1.4, pan_deg=5, tilt_deg=-5),
]


def difference(first, second):
    return np.abs(first.astype(float) - second).mean(axis=-1)


def paint(scene, body, colour):
    """Make a body's visible mesh glow in a flat colour."""
    material = scene.model.geom_matid[scene.model.body(body).geomadr[0]]
    scene.model.mat_texid[material] = -1
    scene.model.mat_rgba[material] = [*colour, 1]
    scene.model.mat_emission[material], scene.model.mat_specular[material] = 1, 0


def painted(scene, resolution):
    """Return a renderer in which the bowl is pure green and the plate pure blue."""
    paint(scene, BOWL, (0, 1, 0))
    paint(scene, PLATE, (0, 0, 1))
    return Renderer(scene, resolution)


def masks(frame):
    """Return the pixels that are mostly bowl, and mostly plate."""
    return [frame[..., channel].astype(int) - frame[..., 0] > 110 for channel in (1, 2)]


def test_stock_detail_equals_liberos_frames(stock_task, stock_visuals, demos):
    qpos, side = demos[0].qpos[50], 224
    env = stock_task.make_env(side, hard_reset=False)
    stock_task.reset(env, np.concatenate([[0], qpos, np.zeros(env.sim.model.nv)]))
    agentview, expected = env.sim.model._model.camera("agentview"), []
    for pose in POSES:
        # The first frame is from LIBERO's own camera, untouched.
        if pose != Pose():
            agentview.pos = pose.camera(TABLETOP).position
            agentview.quat = Rotation.from_matrix(pose.camera(TABLETOP).axes).as_quat(
                scalar_first=True
            )
        env.sim.forward()
        expected.append(env.sim.render(side, side, camera_name="agentview")[::-1])
    env.close()
    renderer = Renderer(stock_visuals(), side)
    for pose, frame in zip(POSES, expected, strict=True):
        assert (
            difference(renderer.render(WorldState(qpos), pose.camera(TABLETOP)), frame).mean() < 0.1
        )
    assert difference(*expected[:2]).mean() > 10


@pytest.mark.parametrize("layout", ["fixed", "scattered"])
def test_reduced_detail_is_close_to_stock_at_every_grid_camera(workspace, layout):
    workspace.run(f"scenes/{layout}/stock.mjb", f"demos/{layout}/train-5.h5")
    stock, source = (
        workspace.results / f"scenes/{layout}/stock.mjb",
        workspace.results / "scenes/task.xml",
    )
    grids = yaml.safe_load((workspace.root / "config/config.yaml").read_text())["grids"]
    poses = [p for name in ("rotation", "translation") for p in Grid(**grids[name]).cells.values()]
    states = np.concatenate(
        [demo.qpos for demo in read_demos(workspace.results / f"demos/{layout}/train-5.h5")]
    )
    views = [
        (WorldState(states[i * len(states) // len(poses)]), pose.camera(TABLETOP))
        for i, pose in enumerate(poses)
    ]
    spec, description = load_source(source, clutter=layout == "fixed")
    model = reduced_model(spec, description, 112)

    def frames(renderer):
        return np.array([renderer.render(*view) for view in views])

    errors = difference(
        frames(Renderer(Scene.load(stock), 112)), frames(Renderer(Scene(model, description), 112))
    )
    regions = masks(frames(painted(Scene(model, description), 112)))
    own = [
        e[m].mean()
        for region in regions
        for e, m in zip(errors, region, strict=True)
        if m.sum() >= 20
    ]
    print(f"{layout}: frames {errors.mean():.2f}, worst {errors.mean((1, 2)).max():.2f}")
    print(f"{layout}: bowl and plate {np.mean(own):.2f}, worst {max(own):.2f}")
    assert len(poses) == 89 and len(own) > 120
    assert errors.mean(axis=(1, 2)).max() < 2
    assert max(own) < 6


@pytest.fixture(scope="module")
def blue_plate(stock_visuals):
    return painted(stock_visuals(), 224)


@pytest.mark.parametrize("pose", POSES, ids=lambda pose: pose.name)
def test_the_plate_projects_onto_its_pixels(sim, blue_plate, pose):
    sim.reset(sim.rest_qpos)
    camera = pose.camera(TABLETOP)
    centre = transform(sim.objects.position(PLATE) + [0, 0, 0.01], camera.matrix(224))
    plate = np.argwhere(masks(blue_plate.render(WorldState(sim.qpos), camera))[1])[:, ::-1]
    assert centre == pytest.approx(plate.mean(axis=0), abs=2)


def test_a_warped_point_stays_on_its_object(sim, blue_plate):
    sim.reset(sim.rest_qpos)
    frame = blue_plate.render(WorldState(sim.qpos), TABLETOP.camera)
    centre = np.argwhere(masks(frame)[1]).mean(axis=0)[::-1]
    settings = Augmentation(probability=1, shift_px=20, rotation_deg=10, shear=0.1, perspective=0.1)
    rng, moves = np.random.default_rng(0), []
    for _ in range(10):
        changed = augment(frame, TABLETOP.camera.matrix(224), settings, rng)
        found = np.argwhere(masks(changed.image)[1]).mean(axis=0)[::-1]
        assert transform(centre, changed.warp) == pytest.approx(found, abs=1)
        moves.append(np.linalg.norm(found - centre))
    assert np.mean(moves) > 5


@pytest.mark.parametrize("move", [{"theta_deg": 20, "phi_deg": 160}, {"dx_m": 0.1, "dy_m": 0.1}])
def test_an_imitated_camera_move_puts_the_plate_where_a_real_one_does(sim, blue_plate, move):
    settings = Augmentation(probability=1, camera_moves={key: (v, v) for key, v in move.items()})
    frame = blue_plate.render(WorldState(sim.rest_qpos), TABLETOP.camera)
    guess = augment(frame, TABLETOP.camera.matrix(224), settings, np.random.default_rng(0))
    real = blue_plate.render(WorldState(sim.rest_qpos), Pose(**move).camera(TABLETOP))
    before, guessed, seen = (
        np.argwhere(masks(f)[1]).mean(0)[::-1] for f in (frame, guess.image, real)
    )
    # The plate's rim stands 2 cm above the plane that the warp is exact for.
    assert guessed == pytest.approx(seen, abs=4)
    assert transform(before, guess.warp) == pytest.approx(guessed, abs=1)
    assert np.linalg.norm(seen - before) > 15


def test_a_reduced_frame_depends_on_state_and_camera_alone(workspace, demos):
    renderer = Renderer(Scene.load(workspace.build("scenes/fixed/reduced.mjb")), 56)
    first = renderer.render(WorldState(demos[0].qpos[0]), TABLETOP.camera)
    renderer.render(WorldState(demos[0].qpos[60]), POSES[1].camera(TABLETOP))
    renderer.render(WorldState(demos[0].qpos[40]), TABLETOP.camera)
    assert np.array_equal(renderer.render(WorldState(demos[0].qpos[0]), TABLETOP.camera), first)


def test_a_missing_gl_library_names_the_package():
    # This leaves the EGL loader without any driver.
    env = os.environ | {"MUJOCO_GL": "", "__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    code = "from viewshift.render.gl import make_current; make_current()"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert "apt-get install libegl1" in done.stderr


def test_leaving_out_unseen_meshes_changes_no_wrist_pixel(stock_visuals, demos):
    scene = stock_visuals()
    renderer, hand = Renderer(scene, 96), Hand(scene.model)
    over_the_stove = demos[0].qpos[0].copy()
    over_the_stove[0] -= 0.3
    for qpos in [over_the_stove, *demos[0].qpos[::15]]:
        camera = hand.camera(qpos)
        assert np.array_equal(
            renderer.render(WorldState(qpos), camera, still=False),
            renderer.render(WorldState(qpos), camera),
        )


def test_a_users_policy_gets_reduced_frames_close_to_stock_from_both_cameras(
    workspace, stock_visuals, demos
):
    scenes = stock_visuals(), Scene.load(workspace.build("scenes/fixed/reduced-256.mjb"))
    hand, renderers = Hand(scenes[0].model), [Renderer(scene, 256) for scene in scenes]
    for qpos in demos[0].qpos[::30]:
        for view in (TABLETOP.camera, True), (hand.camera(qpos), False):
            assert (
                difference(
                    *(renderer.render(WorldState(qpos), *view) for renderer in renderers)
                ).mean()
                < 2
            )


@pytest.mark.parametrize(
    "task", ["libero_goal/3", "libero_object/1", "libero_10/0", "libero_10/5", "libero_90/39"]
)
def test_reduced_frames_are_close_to_stock_in_every_room(task):
    stock = viewshift.make(task, resolution=112, camera={"theta_deg": 25, "phi_deg": 45})
    spec, description = load_source(compiled(stock.task).source)
    scene = Scene(reduced_model(spec, description, 112, close_up=True), description)
    reduced = LiberoEnv(stock.sim.scene, lambda: scene, ["image", "wrist_image"], 112)
    for seed in 0, 1:
        ours, expected = (
            env.reset(seed=seed, options={"camera": stock.camera})[0] for env in (reduced, stock)
        )
        assert max(difference(ours[name], expected[name]).mean() for name in ours) < 2
