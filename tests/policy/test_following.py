"""The geometry of the policy that follows instructions, given sightings whose answer is known."""

import numpy as np
import pytest
import torch

from viewshift.geometry.arena import ARENAS
from viewshift.geometry.camera import transform
from viewshift.geometry.pose import Pose
from viewshift.policy import fitting
from viewshift.policy.heatmaps import cell_pixels
from viewshift.policy.network import make_policy
from viewshift.policy.settings import Network
from viewshift.policy.spotter import Heatmaps, strongest

FLOOR, SIDE = ARENAS["floor"], 256
CELLS = cell_pixels(torch.zeros(1, 1, SIDE // 8, SIDE // 8))
OBJECTS = np.array([[0.05, -0.1, 0.04], [-0.12, -0.2, 0.07], [0, 0.25, 0]])
SENTENCES = torch.eye(2, 512) + 0.2


def tensor(values):
    return torch.tensor(np.array(values), dtype=torch.float32)


def heatmaps(pixels):
    pixels = tensor(pixels)[None, :, None]
    logits = torch.nn.functional.pad(20 - (CELLS - pixels).norm(dim=-1), (0, 1))
    return Heatmaps(logits, pixels.expand(-1, -1, len(CELLS), -1), 0 * logits[..., 1:] + 0.3, CELLS)


def test_the_solver_agrees_with_numpys():
    rows = np.random.default_rng(0).normal(size=(5, 30, 12))
    system = rows[..., :-1].transpose(0, 2, 1) @ rows
    expected = np.linalg.solve(system[..., :-1], system[..., -1:])[..., 0]
    np.testing.assert_allclose(fitting.solve(tensor(system)), expected, atol=1e-5)


def test_a_decoy_in_one_frame_does_not_move_a_point_that_others_show():
    seen = [heatmaps([pixel]).evidence() for pixel in ([101.3, 57.8], [200, 30], [101.5, 57.6])]
    pixel, chance, _ = strongest(sum(seen), CELLS)
    assert pixel[0, 0].tolist() == pytest.approx([101.4, 57.7], abs=0.01)
    assert chance.item() == pytest.approx(2, abs=0.01)


@pytest.fixture(scope="module")
def policy():
    """It expects the objects anywhere within 10 cm of the middle, at their own heights."""
    policy = make_policy(Network(head="follow", hidden=8), SIDE, 4, 2).eval().requires_grad_(False)
    named = tensor([OBJECTS * [0, 0, 1] + [0.1 * sign, 0.1 * sign, 0] for sign in (1, -1)])
    columns = {
        "step": torch.zeros(2),
        "told": torch.arange(2.0),
        "named": named,
        "events": named[:, ::2],
        "grasp_turn_deg": tensor([0, 60]),
        "camera_matrix": tensor([FLOOR.camera.matrix(SIDE)] * 2),
    }
    policy.adapt(columns, SENTENCES)
    return policy


def state(position, told=0, width=0.08):
    values = {
        "eef_position": position,
        "eef_quaternion": [1, 0, 0, 0],
        "gripper_width": [width],
        "gripper_qvel": [0, 0],
    }
    return {k: tensor([v]) for k, v in values.items()} | {"instruction": SENTENCES[told, None]}


@pytest.mark.parametrize("moves", [{"azimuth_deg": -70}, {"distance_scale": 1.8}, {"pan_deg": 9}])
def test_sightings_of_the_hand_correct_a_wrong_guess_at_the_camera(policy, monkeypatch, moves):
    finder, camera = policy.finder, Pose(**moves).camera(FLOOR).matrix(SIDE)
    wrong = Pose(**moves, tilt_deg=1.5, dx_m=0.02).camera(FLOOR).matrix(SIDE)
    guess = tensor([transform(corner, wrong) for corner in finder._corners().numpy()])
    turned = ((guess - finder.usual_view) * 4 / SIDE)[None]

    def error_m(hand_is_seen=True, without=()):
        memory = [torch.zeros(1, size) for size in finder.sizes]
        for hand in np.linspace([-0.15, 0, 0.25], OBJECTS[0] + [0, 0, 0.06], 6):
            points = [*OBJECTS, *(hand + [0, 0, up] for up in (0, 0.1, 0.21))]
            maps = heatmaps([transform(point, camera) for point in points])
            maps.logits[:, 3:, -1] = 0 if hand_is_seen else 50
            monkeypatch.setattr(finder.spotter, "forward", lambda _, maps=maps: (maps, turned))
            usual = policy.usual, policy.usual_spreads
            places, _, memory = finder([], state(hand), memory, torch.ones(1, 3), *usual, without)
        return np.linalg.norm(places[0, 0].numpy() - OBJECTS[0])

    assert error_m() < 0.005 and error_m(hand_is_seen=False) > 0.03
    assert error_m(without=["hand"]) > 0.03 and error_m(without=["memory"]) != error_m()


def test_the_instruction_sets_the_turn_and_a_hand_that_is_stuck_backs_off(policy, monkeypatch):
    monkeypatch.setattr(policy, "finder", None)
    monkeypatch.setattr(policy.mover, "forward", lambda state: 0 * state[:, :8] - 0.1)
    memory = {"memory": torch.zeros(1, *policy.memory_shape)}
    assert policy(state([0, 0, 0.1], told=1) | memory)["turns_deg"].tolist() == [[60, 60]]
    first = policy(state([0, 0, 0.1]) | memory)
    assert first["turns_deg"].tolist() == [[0, 0]]
    memory = {"memory": first["next_memory"]}
    heights = [
        policy(state([0, 0, z], width=width) | memory)["targets"][0, 0, 2] - z
        for z, width in ((0.09, 0.08), (0.1, 0.04), (0.1, 0.08))
    ]
    assert heights == pytest.approx([-0.01, -0.01, 0.1], abs=1e-6)
    monkeypatch.setattr(policy, "without", ["backing_off"])
    assert policy(state([0, 0, 0.1]) | memory)["targets"][0, 0, 2] == pytest.approx(0.09)
