"""The other side of each case: stock LIBERO and plain PyTorch, used as people usually do.

Run as a script, this is the peer of `startup`: it ends after its first action.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from viewshift.common.arrays import FloatArray
from viewshift.data.augment import augment
from viewshift.data.cache import Cache
from viewshift.data.settings import Augmentation
from viewshift.policy.base import Policy
from viewshift.policy.export import load_policy
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.settings import OPEN_AND_WAIT
from viewshift.tasks.stock import StockTask

TASK = TaskId("libero_spatial", 0)


class StockLoop:
    """LIBERO's environment with one camera, and the policy in PyTorch.

    The usual loop resets hard and renders every step. A `careful` one does neither.
    """

    def __init__(self, results: Path, careful: bool = False) -> None:
        self.policy, manifest = load_policy(results / "policies/crop/seed0/weights.safetensors", 1)
        self.side = manifest["about"]["data"]["render"]["resolution"]
        self.task, self._careful = StockTask(TASK), careful
        self.env = self.task.make_env(self.side, hard_reset=not careful)
        self.observation: dict[str, Any] = {}

    @property
    def eef_position(self) -> FloatArray:
        return self.observation["robot0_eef_pos"]

    def begin(self, start: FloatArray, settle_steps: int = 10) -> None:
        self.env.env.modify_observable("agentview_image", "enabled", not self._careful)
        state = np.concatenate([[0], start, np.zeros(self.env.sim.model.nv)])
        self.observation = self.task.reset(self.env, state)
        for _ in range(settle_steps):
            self.step(OPEN_AND_WAIT)

    def step(self, action: FloatArray) -> bool:
        self.observation, _, success, _ = self.env.step(action)
        return success

    def render(self) -> FloatArray:
        return self.env.sim.render(self.side, self.side, camera_name="agentview")

    @torch.no_grad()
    def query(self) -> FloatArray:
        frame = self.render() if self._careful else self.observation["agentview_image"]
        width = -np.diff(self.observation["robot0_gripper_qpos"])
        inputs = {"eef_position": self.eef_position, "gripper_width": width, "image": frame[::-1]}
        batch = {name: torch.tensor(value.copy()[None]).float() for name, value in inputs.items()}
        return self.policy(batch)["targets"][0].numpy()


def two_camera_loop(policy: Any, careful: bool) -> Iterator[int]:
    """Yield once when ready, and then the length of an episode from LIBERO's first stored start."""
    task, cameras = StockTask(TASK), ["agentview", "robot0_eye_in_hand"]
    env = task.make_env(256, cameras, hard_reset=not careful)
    for camera in cameras * careful:
        env.env.modify_observable(f"{camera}_image", "enabled", False)
    env.step(OPEN_AND_WAIT)  # Compiles robosuite's controller.
    env.robots[0].gripper.current_action = np.zeros(1)  # A soft reset would keep it.
    yield 0
    env.seed(0)
    env.reset()
    env.set_init_state(task.stored_starts[0])
    seen, plan, done, steps = [env.step(OPEN_AND_WAIT)[0] for _ in range(10)][-1], [], False, 0
    while not done and steps < 220:
        if not plan:
            for camera in cameras * careful:
                env.sim.render(256, 256, camera_name=camera)
            width = -np.diff(seen["robot0_gripper_qpos"])
            plan = policy.act({"eef_position": seen["robot0_eef_pos"], "gripper_width": width})
        seen, _, done, _ = env.step(plan.pop(0))
        steps += 1
    yield steps


class _Samples(Dataset):
    def __init__(self, cache: Cache, augmentation: Augmentation) -> None:
        self._cache, self._augmentation = cache, augmentation

    def __len__(self) -> int:
        return len(self._cache)

    def __getitem__(self, row: int) -> dict[str, Any]:
        camera, rng = self._cache.columns["camera_matrix"][row], np.random.default_rng()
        image = augment(self._cache.image(row), camera, self._augmentation, rng).image
        sample = {name: np.float32(column[row]) for name, column in self._cache.columns.items()}
        return sample | {"image": image}


def plain_training(policy: Policy, cache: Cache, augmentation: Augmentation, workers: int) -> Any:
    """Yield the loss of each step of an fp32 loop over a DataLoader."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    optimiser = torch.optim.AdamW(policy.to(device).train().parameters())
    samples = _Samples(cache, augmentation)
    order = torch.utils.data.RandomSampler(samples, replacement=True, num_samples=10**5)
    for batch in DataLoader(samples, 32, sampler=order, num_workers=workers):
        loss = policy.loss({name: value.to(device) for name, value in batch.items()}, 0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        yield loss.detach()


if __name__ == "__main__":
    torch.set_num_threads(1)
    loop = StockLoop(Path(sys.argv[1]))
    loop.begin(loop.task.stored_starts[0][1 : 1 + loop.env.sim.model.nq], settle_steps=0)
    loop.query()
    loop.step(OPEN_AND_WAIT)
