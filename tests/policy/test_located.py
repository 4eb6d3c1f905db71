"""The locating policy's geometry and memory, given heatmaps whose answer is known."""

import numpy as np
import pytest
import torch

from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.camera import transform
from viewshift.geometry.pose import Pose
from viewshift.policy.network import make_policy
from viewshift.policy.settings import Network

CAMERA = Pose(theta_deg=20, phi_deg=200).camera(TABLETOP).matrix(112)
BOWL, PLATE, ELSEWHERE = [-0.1, 0.1], [0.03, -0.12], [-0.1, 0.15]


def adapted(grasp):
    policy = make_policy(Network(head="locate", calibrated=True), 112, 4).eval()
    events = torch.tensor([[[*grasp, 0.925], [0.08, 0.18, 0.94]]])
    policy.adapt({"events": events, "camera_matrix": torch.tensor(CAMERA[None]).float()}, None)
    return policy


@pytest.fixture(scope="module")
def policy():
    return adapted([-0.18, -0.18])


@pytest.fixture
def look(policy, monkeypatch):
    """Query the policy with heatmaps that peak where the camera sees `bowl` and the plate."""

    def query(bowl, memory=None, width=0.08, peak=30.0, decoy=None):
        cells = torch.cartesian_prod(*[torch.arange(14.0) * 8] * 2)
        logits, guesses = torch.zeros(1, 2, len(cells)), cells.repeat(1, 2, 1, 1)
        marks = [(0, [*bowl, 0.925], peak), (1, [*PLATE, 0.91], 30.0)]
        for event, point, height in marks + ([(0, [*decoy, 0.925], peak + 5)] if decoy else []):
            pixel = torch.tensor(transform(np.array(point), CAMERA)).float()
            cell = (cells - pixel).norm(dim=1).argmin()
            logits[0, event, cell], guesses[0, event, cell] = height, pixel
        monkeypatch.setattr(policy.locator, "_heatmaps", lambda _: (logits, guesses, cells))
        return ask(policy, memory, width)["next_memory"]

    return query


@torch.no_grad()
def ask(policy, memory=None, width=0.08):
    batch = {
        "image": torch.zeros(1, 112, 112, 3, dtype=torch.uint8),
        "camera_matrix": torch.tensor(CAMERA[None]).float(),
        "eef_position": torch.tensor([[-0.2, 0, 1.1]]),
        "gripper_width": torch.tensor([[width]]),
        "memory": torch.zeros(1, 2, 3) if memory is None else memory,
    }
    return policy(batch)


def places(memory):
    return memory[0, :, :2].numpy()


def test_peaks_are_lifted_to_their_places_on_the_table(look):
    assert places(look(BOWL)) == pytest.approx(np.array([BOWL, PLATE]), abs=1e-4)


def test_a_look_alike_beyond_the_workspace_is_ignored(look):
    assert places(look(BOWL, decoy=[-0.45, -0.1]))[0] == pytest.approx(BOWL, abs=1e-4)


def test_a_moved_bowl_is_followed(look):
    memory = look(ELSEWHERE, look(ELSEWHERE, look(BOWL)))
    assert places(memory)[0] == pytest.approx(ELSEWHERE, abs=0.005)


@pytest.mark.parametrize("reason", [{"peak": 1.0}, {"width": 0.005}], ids=["hidden", "held"])
def test_a_hidden_or_held_bowl_keeps_its_grasp(look, reason):
    assert places(look(ELSEWHERE, look(BOWL), **reason))[0] == pytest.approx(BOWL, abs=0.002)


def aimed_x(policy, grasp, monkeypatch):
    """Return the x of the grasp that the mover is given, when the locator finds it at `grasp`."""
    found, given = (torch.tensor([[grasp, PLATE]]), torch.ones(1, 2, 1)), []
    monkeypatch.setattr(policy.locator, "forward", lambda *_: found)
    policy.mover.register_forward_pre_hook(lambda _, inputs: given.append(inputs[0][0, 0].item()))
    ask(policy)
    return -0.2 + 0.1 * given[0]


@pytest.mark.parametrize(
    "grasp", [[0.137, -0.025], [0.039, -0.31], [0.007, 0.253]], ids=["task6", "task9", "task8"]
)
def test_a_stored_policy_reaches_as_far_as_its_demos(grasp, monkeypatch):
    policy = adapted(BOWL)
    policy.load_state_dict(adapted(grasp).state_dict())
    assert aimed_x(policy, grasp, monkeypatch) == pytest.approx(grasp[0], abs=1e-5)


@pytest.mark.parametrize("old", [False, True], ids=["new", "stored by 0.2.0"])
def test_a_grasp_beyond_the_demos_and_the_arms_reach_is_drawn_back(old, monkeypatch):
    policy, state = adapted([0.137, 0]), adapted([0.089, 0]).state_dict()
    if old:
        del state["reach_squared"]
    policy.load_state_dict(state)
    assert aimed_x(policy, [0.12, 0], monkeypatch) == pytest.approx(0.745 - 0.66, abs=1e-5)
