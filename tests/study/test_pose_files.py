import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import look_at
from viewshift.geometry.pose import PLACEMENT, Pose
from viewshift.study.pose_files import read_poses

EXPECTED = [Pose(theta_deg=12.5, phi_deg=90).columns(), Pose(dx_m=-0.1).columns()]
PLACED = ",".join(PLACEMENT) + "\n"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, name="poses.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_poses(tmp_path / name, TABLETOP)

    return write_and_read


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ("theta_deg,phi_deg,dx_m\n12.5,90,0\n0,0,-0.1\n", "a.csv", "utf-8"),
        ("Theta_deg; Phi deg ;dx_m;\r\n12,5;90;;\r\n;;;\r\n;;−0,1;\r\n", "a.CSV", "utf-8-sig"),
        (
            "My rig\n\nname\ttheta_deg\tphi_deg\tdx_m\nGröße\t12.5\t90\n# old\nb\t\t\t-1e-1",
            "a.csv",
            "utf-16",
        ),
        (
            '"name","theta_deg","phi_deg","dx_m"\n"à, côté","12,5","90",""\nb,0,0,-.1',
            "a.csv",
            "cp1252",
        ),
        ('theta_deg,phi_deg,dx_m,remark\n12.5,90,0,"two\nlines"\n0,0,-0.1,', "a.csv", "utf-8"),
        ("name,theta_deg,phi_deg,dx_m\n#1,12.5,90,0\n# was 3\n#2,0,0,-0.1", "a.csv", "utf-8"),
        ("id,theta (deg),phi_deg,dx_m\n1,12.5°,90 deg,0\n2,0,0,-0.1 m", "a.csv", "utf-8"),
        (",theta_deg,phi_deg,dx_m,taken\n0,12.5,90,0,2026-05-01\n1,0,0,-0.1,", "a.csv", "utf-8"),
        ("# theta_deg phi_deg dx_m\n1.25e1 90 0\n0 0 -1e-1", "a.txt", "utf-8"),
        ("# theta_deg, in degrees\ntheta_deg,phi_deg,dx_m\n12.5,90,0\n,,-0.1", "a.csv", "utf-8"),
        ("- {id: 1, theta_deg: 12.5, phi_deg: 90}\n- {id: 2, dx_m: -0.1}", "a.yaml", "utf-8"),
        ("- {theta_deg: 12.5, phi_deg: '90'}\r\n- dx_m: -1e-1\r\n", "a.yml", "utf-8-sig"),
    ],
)
def test_a_file_as_people_save_it(read, text, name, encoding):
    assert [pose.columns() for pose in read(text, name, encoding)] == EXPECTED


def test_a_position_and_a_quaternion_give_that_camera(read):
    rng = np.random.default_rng(0)
    positions = rng.uniform([-0.5, -0.8, 1.5], [1, 0.8, 2], (20, 3))
    aimed = Rotation.from_matrix([look_at(position, TABLETOP.pivot).axes for position in positions])
    turns = aimed * Rotation.from_euler("xyz", rng.uniform(-1, 1, (20, 3)) * [0.1, 0.1, np.pi])
    rows = np.hstack([positions, turns.as_quat(scalar_first=True)]).tolist()
    poses = read("\n".join(",".join(map(str, row)) for row in [PLACEMENT, *rows]))
    np.testing.assert_allclose([p.camera(TABLETOP).position for p in poses], positions, atol=1e-4)
    np.testing.assert_allclose(
        [p.camera(TABLETOP).axes for p in poses], turns.as_matrix(), atol=1e-5
    )


def test_our_own_list_of_poses_reads_back(workspace):
    poses = read_poses(workspace.build("poses/rotation.csv"), TABLETOP)
    assert [pose.name for pose in poses] == [
        "stock",
        "theta0_phi90",
        "theta25_phi0",
        "theta25_phi90",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("theta,phi_deg\n1,2", 'line 2: unknown key "theta". Did you mean "theta_deg"'),
        ("dx_m\n0.1\n\nten", "line 4: dx_m: Input should be a valid number"),
        ("dx_m\n15", "line 2: dx_m: Input should be less than or equal to 2"),
        ("dx_m,dy_m\n0,1,0,2", "line 2 has more values"),
        ("dx_m,dx_m\n0,0", 'the column "dx_m" appears twice'),
        ("name,dx_m\na,0.1\nTotal,0.1", "line 3 is not a pose"),
        ("name,dx_m\na,0.1\nThe end", "line 3 is not a pose"),
        ("1,2\n3,4", "it needs a header"),
        ("dx_m\n", "it needs 1 to 5000 poses, and has 0"),
        ("dx_m\n" + "0\n" * 5001, "and has 5001"),
        ("cam_x,cam_y,cam_z\n1,0,1", "also needs quat_w"),
        (f"{PLACED}0,0,0.5,1,0,0,0", "does not see the workspace"),
        (f"{PLACED}0.6586,0,1.6104,0.3048,-0.638,-0.638,0.3048", "would if .* OpenCV's axes"),
        (f"{PLACED}0.6586,0,1.6104,0.3048,0.3048,0.638,0.638", "would if .* order x, y, z, w"),
        (f"{PLACED}658.6,0,1610.4,0.638,0.3048,0.3048,0.638", "cam_x is 658.6, .* in metres"),
        ("theta_deg,phi\n20,90°", 'unknown key "phi". Did you mean "phi_deg"'),
        ("theta_deg,fovy\n20,60", 'unknown key "fovy". Did you mean "fovy_deg"'),
        ("theta_deg\n10\n#N/A", "line 3 holds a spreadsheet's error"),
        ("theta_deg,phi_deg\n1,2\n#15°,90°", "line 3 may be a comment or a pose"),
        ("name,dx_m\nLeft side,\na,0.1", "line 2 has no numbers"),
        ("dx_m\n0.1\n0.10", "line 3 repeats line 2"),
        ("dx_cm\n1", 'unknown key "dx_cm". Valid'),
        ("theta_deg,left\n20,5 cm", 'unknown key "left"'),
        ('theta_deg,place\n20,"[1, 2, 3]"', 'unknown key "place"'),
        ("theta_deg,,dx_m\n20,90,0", 'unknown key "column 2"'),
        ("dx_m\n10 cm", "dx_m: Input should be a valid number"),
        ("theta_deg,phi_deg\n1,2\n#3,4", "line 3 may be a comment or a pose"),
        ("1,2\ntheta_deg,phi_deg\n3,4", "line 1 has numbers, but stands above the header"),
        ("name,theta_deg,phi_deg\n20,90", "line 2 has fewer values"),
        ('theta_deg,phi_deg,note\n1,2,"a\n3,4,b', "line 2 opens a quotation"),
        (",".join(PLACEMENT) + ",dx_m\n0,0,2,1,0,0,0,0.1", "give different cameras"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_its_place(read, text, message):
    with pytest.raises(ValueError, match=f"poses.csv: .*{message}"):
        read(text)
