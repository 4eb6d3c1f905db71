"""Cameras as users write them, and calibration files as OpenCV and ROS do."""

import json

import cv2
import numpy as np
import pytest

from viewshift.common.errors import BadValue
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.grid import Grid
from viewshift.geometry.lens import Lens
from viewshift.geometry.orbit import regions
from viewshift.geometry.pose import Pose
from viewshift.geometry.written import written_pose
from viewshift.study.pose_files import read_poses

K, D = [615.5, 0, 322.25, 0, 616.0, 238.75, 0, 0, 1], [-0.125, 0.03, 1e-3, -2e-4, 0.0]
LENS = Lens(
    width=640,
    height=480,
    fx=615.5,
    fy=616,
    cx=322.25,
    cy=238.75,
    k1=-0.125,
    k2=0.03,
    p1=1e-3,
    p2=-2e-4,
)
ROS_FILE = f"""image_width: 640
image_height: 480
camera_name: front
camera_matrix: {{rows: 3, cols: 3, data: {K}}}
distortion_model: plumb_bob
distortion_coefficients: {{rows: 1, cols: 5, data: {D}}}
projection_matrix: {{rows: 3, cols: 4, data: [600, 0, 320, 0, 0, 600, 240, 0, 0, 0, 1, 0]}}
"""
ROS_ECHO = f"""header:
  frame_id: "camera_color_optical_frame"
height: 480
width: 640
distortion_model: "plumb_bob"
D: {D}
K: {K}
binning_x: 0
roi: {{x_offset: 0, y_offset: 0, height: 0, width: 0, do_rectify: False}}
---
"""
MATRIX = np.r_[np.c_[TABLETOP.camera.axes, TABLETOP.camera.position + [0, 0, 0.1]], [[0, 0, 0, 1]]]
DECLARED = {"camera_axes": "mujoco", "frame": "world"}


def lens_in(path):
    return written_pose({"calibration_file": path}, TABLETOP).lens


def stored_by_opencv(path, **others):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    entries = {"image_width": 640, "image_height": 480, "camera_matrix": np.reshape(K, (3, 3))}
    for key, value in (entries | {"distortion_coefficients": np.array([D]).T} | others).items():
        if value is not None:
            storage.write(key, value)
    storage.release()
    return path


@pytest.mark.parametrize("suffix", ["yaml", "xml", "json"])
def test_opencvs_files(tmp_path, suffix):
    path = stored_by_opencv(tmp_path / f"front.{suffix}", calibration_time="Mon 4 Jan")
    assert lens_in(path) == LENS
    path.write_text(path.read_text().replace("%YAML 1.2", "%YAML:1.0"), "utf-8-sig", newline="\r\n")
    assert lens_in(path) == LENS


@pytest.mark.parametrize(
    "text",
    [
        ROS_FILE,
        ROS_ECHO * 2,
        ROS_ECHO.replace("\nD:", "\nd:").replace("\nK:", "\nk:"),
        json.dumps(
            {"width": 640, "height": 480, "mtx": np.reshape(K, (3, 3)).tolist(), "dist": [D]}
        ),
    ],
    ids=["ost", "ros1", "ros2", "json"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_ros_files(tmp_path, text, encoding):
    (tmp_path / "front.yaml").write_text(text, encoding)
    assert lens_in(tmp_path / "front.yaml") == LENS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("plumb_bob", "equidistant"), '"equidistant", and only plumb_bob'),
        (("plumb_bob", "rational_polynomial"), '"rational_polynomial", and only plumb_bob'),
        (("-0.0002, 0.0]", "0, 0, 0.1, 0, 0]"), "more than plumb_bob's five"),
        (("width: 640", "width: 64"), "principal point .* lies outside a frame 64 wide"),
        (("width: 640\n", ""), "give the `width` and `height`"),
        (("615.5, 0", "615.5, 0.3"), r"must be \[\[fx, 0, cx\]"),
        (("615.5", "0.96"), "fx 0.96 .* can't be in pixels"),
        (("615.5", "six"), "the camera matrix must be 9 numbers"),
        (("binning_x: 0", "binning_x: 2"), "binning"),
        (("\nK:", "\nP:"), "no camera_matrix"),
        (("\nD:", "\nE:"), "no distortion_coefficients"),
        (("-0.125, 0.03", "-3, 0"), "no ray reaches"),
        (("height: 480", "height: [480"), "line"),
    ],
)
def test_a_faulty_calibration_is_refused_with_its_cause(tmp_path, change, message):
    assert change[0] in ROS_ECHO
    (tmp_path / "front.yaml").write_text(ROS_ECHO.replace(*change))
    with pytest.raises(BadValue, match=f"front.yaml: .*{message}"):
        lens_in(tmp_path / "front.yaml")


def test_opencvs_fisheyes_are_refused(tmp_path):
    four = {"distortion_coefficients": np.array([D[:4]])}
    with pytest.raises(BadValue, match='"fisheye"'):
        lens_in(stored_by_opencv(tmp_path / "a.yaml", fisheye_model=1, **four))
    with pytest.raises(BadValue, match="four coefficients may be a fisheye's"):
        lens_in(stored_by_opencv(tmp_path / "a.yaml", **four))
    given = {"calibration_file": tmp_path / "a.yaml", "distortion_model": "plumb_bob"}
    assert written_pose(given, TABLETOP).lens == LENS


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.npy", np.save),
        ("a.txt", np.savetxt),
        ("a.txt", lambda path, m: path.write_text(f"Front, 2027\n{m}".replace("-", "−"))),
        ("a.csv", lambda path, m: np.savetxt(path, m, delimiter=",")),
        (
            "a.csv",
            lambda path, m: path.write_text(
                "\n".join(";".join(map(str, r)) for r in m).replace(".", ",")
            ),
        ),
        ("a.txt", lambda path, m: path.write_text(str(m))),
        ("a.json", lambda path, m: path.write_text(json.dumps(m.tolist()))),
        ("a.yaml", lambda path, m: path.write_text(f"T_world_camera: {m[:3].tolist()}")),
    ],
)
def test_a_matrix_in_a_file(tmp_path, name, write):
    write(tmp_path / name, MATRIX)
    camera = written_pose({"matrix": name} | DECLARED, TABLETOP, tmp_path).camera(TABLETOP)
    np.testing.assert_allclose(np.c_[camera.axes, camera.position], MATRIX[:3], atol=1e-4)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"matrix": MATRIX, "frame": "world"}, "declare `camera_axes`, which is never guessed"),
        ({"matrix": MATRIX, "camera_axes": "mujoco"}, "declare `frame`.*world or base"),
        ({"matrix": MATRIX.T} | DECLARED, "Is it transposed"),
        ({"matrix": MATRIX * [1, 1, -1, 1]} | DECLARED, "not a rotation"),
        ({"matrix": MATRIX * [[1, 1, 1, 1000]] * 1} | DECLARED, "last row"),
        ({"matrix": MATRIX[:3] * [1, 1, 1, 1000]} | DECLARED, "must be in metres"),
        ({"matrix": MATRIX} | DECLARED | {"camera_axes": "opencv"}, "would if .* MuJoCo's axes"),
        ({"inverse_matrix": MATRIX} | DECLARED, "would if .* from the camera to the world"),
        ({"matrix": MATRIX, "position": [1, 0, 2]} | DECLARED, "by one of"),
        ({"matrix": MATRIX, "theta_deg": 5} | DECLARED, "different cameras"),
        ({"position": [1, 0, 2], "quaternion": [1, 0, 0, 0]}, 'unknown key "quaternion"'),
        ({"fovy_deg": 60, "lens": LENS}, "not both"),
        ({"fx": 600}, "width: Field required"),
        ({"wrist": {"matrix": np.eye(4)} | DECLARED}, 'wrist: unknown frame "world"'),
        ({"wrist_dx_m": 2}, "wrist: dx_m: Input should be less"),
    ],
)
def test_a_faulty_camera_is_refused_with_its_cause(given, message):
    with pytest.raises(BadValue, match=message):
        written_pose(given, TABLETOP)


def test_a_csv_file_names_calibrations_beside_it(tmp_path):
    (tmp_path / "front.yaml").write_text(ROS_FILE)
    np.save(tmp_path / "front.npy", MATRIX)
    (tmp_path / "rig.csv").write_text(
        "name;matrix;camera_axes;frame;calibration_file;wrist_calibration_file;wrist_tilt_deg\n"
        "Vorn, links;front.npy;MuJoCo;world;front.yaml;;\n=2;;;;;front.yaml;7,5\n"
    )
    front, wrist = read_poses(tmp_path / "rig.csv", TABLETOP)
    assert (front.label, front.lens, wrist.label) == ("Vorn, links", LENS, "=2")
    assert front.camera(TABLETOP).position == pytest.approx(MATRIX[:3, 3], abs=1e-4)
    assert (wrist.wrist.lens, wrist.wrist.tilt_deg, wrist.lens) == (LENS, 7.5, None)
    for pose in front, wrist:
        assert Pose.model_validate(pose.columns()).name == pose.name


def test_each_lens_and_wrist_is_a_cell_of_its_own_and_not_the_stock_camera():
    others = [
        {"lens": LENS},
        {"lens": LENS.model_copy(update={"k1": 0})},
        {"wrist": {"lens": LENS}},
    ]
    grid = Grid(axes=[{"fovy_deg": [45, 60], "wrist_dx_m": [0, 0.02]}], poses=others)
    assert list(grid.cells)[:4] == [
        "stock",
        "wrist_dx0.02_dy0",
        "fovy60",
        "fovy60_wrist_dx0.02_dy0",
    ]
    assert regions(list(grid.cells.values()), [Pose()], TABLETOP) == ["seen"] + ["outside"] * 6


def test_rays_undo_opencvs_distortion():
    rng = np.random.default_rng(0)
    for _ in range(20):
        values = rng.uniform(-1, 1, 5) * [0.3, 0.1, 0.01, 0.01, 0.02]
        lens = LENS.model_copy(
            update=dict(zip(["k1", "k2", "p1", "p2", "k3"], values, strict=True))
        )
        slopes, none = rng.uniform(-0.5, 0.5, (50, 2)), np.zeros(3)
        bent = cv2.projectPoints(np.c_[slopes, np.ones(50)], none, none, np.eye(3), values)[0][:, 0]
        found, reached = lens.rays(bent)
        assert reached.all() and found == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize(
    ("column", "value"), [("calibration", "front.yaml"), ("pose", "T.npy"), ("axes", "OpenCV")]
)
def test_a_setting_under_a_wrong_heading_is_not_passed_over(tmp_path, column, value):
    (tmp_path / "rig.csv").write_text(f"theta_deg,photo,{column}\n5,a.jpg,{value}\n")
    with pytest.raises(ValueError, match=f'line 2: unknown key "{column}"'):
        read_poses(tmp_path / "rig.csv", TABLETOP)


def test_on_base_may_be_written_as_pandas_writes_it(tmp_path):
    (tmp_path / "rig.csv").write_text("theta_deg,on_base\n5,1.0\n10,\n")
    assert [pose.on_base for pose in read_poses(tmp_path / "rig.csv", TABLETOP)] == [True, False]
