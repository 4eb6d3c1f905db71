"""The optimisation of one policy, a step at a time."""

import math
from collections.abc import Iterable, Iterator

import torch

from viewshift.common.errors import ViewshiftError
from viewshift.common.seeds import stream
from viewshift.policy.base import Policy
from viewshift.policy.batches import Batches, loaded
from viewshift.policy.devices import has_native_bf16, keep_freed_memory
from viewshift.policy.settings import Training
from viewshift.policy.small_maps import speed_up_small_maps
from viewshift.policy.tensors import Tensors, nest, unnest

_WARM_UP_SHARE = 0.1


class Trainer:
    """Holds a policy and its optimiser."""

    def __init__(self, policy: Policy, training: Training, seed: int, device: torch.device) -> None:
        torch.set_num_threads(training.threads)
        keep_freed_memory()
        self._training, self._seed = training, seed
        self.device = device
        self.bf16 = training.precision == "auto" and has_native_bf16(self.device)
        self.policy = policy.train().to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if self.bf16 and device.type == "cpu":
            speed_up_small_maps(policy)
        self.step, self.steps = 0, training.steps
        trainable = [(name, p) for name, p in policy.named_parameters() if p.requires_grad]
        backbone = [p for name, p in trainable if name.startswith("backbone.")]
        head = [p for name, p in trainable if not name.startswith("backbone.")]
        self._peaks = training.learning_rate, training.backbone_learning_rate
        self._optimiser = torch.optim.AdamW(
            [{"params": head}, {"params": backbone}], weight_decay=training.weight_decay, fused=True
        )

    def run(self, batches: Batches) -> Iterator[torch.Tensor]:
        """Take the remaining steps, and yield each one's loss without waiting for the device."""
        on_gpu = self.device.type == "cuda"
        workers = self._training.threads if on_gpu else 0
        for batch in loaded(batches, range(self.step, self.steps), workers, pinned=on_gpu):
            torch.manual_seed(stream("dropout", self._seed, self.step).integers(2**31))
            for group, peak in zip(self._optimiser.param_groups, self._peaks, strict=True):
                group["lr"] = peak * self._rate_share()
            loss = self._loss(batch, train=True)
            self._optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self._optimiser.step()
            self.step += 1
            yield loss.detach()

    @torch.no_grad()
    def validate(self, batches: Iterable[Tensors]) -> float:
        """Return the mean loss over all samples of `batches`."""
        parts = [(self._loss(b, train=False).item(), len(b["targets"])) for b in batches]
        mean = sum(loss * size for loss, size in parts) / sum(size for _, size in parts)
        return self.finite(mean)

    def finite(self, loss: float) -> float:
        """Return `loss`, or stop the training if it is not a number."""
        if not math.isfinite(loss):
            raise ViewshiftError(
                f"the loss is {loss} at step {self.step}. Lower the learning rates."
            )
        return loss

    def state(self) -> Tensors:
        """Return all that `restore` needs to go on from this step."""
        tensors = nest("policy", self.policy.state_dict()) | {"step": torch.tensor(self.step)}
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= nest(f"optimiser/{index}", moments)
        return tensors

    def restore(self, tensors: Tensors) -> None:
        """Go back to a `state`."""
        self.policy.load_state_dict(unnest("policy", tensors))
        self.step = int(tensors["step"])
        groups = self._optimiser.state_dict()["param_groups"]
        parameters = [p for group in self._optimiser.param_groups for p in group["params"]]
        moments = {}
        for index, parameter in enumerate(parameters):
            # The fused optimiser assumes that moments are laid out in memory as their parameter is.
            moments[index] = {
                name: torch.empty_like(parameter).copy_(value) if value.ndim else value
                for name, value in unnest(f"optimiser/{index}", tensors).items()
            }
        self._optimiser.load_state_dict({"state": moments, "param_groups": groups})

    def _rate_share(self) -> float:
        done = (self.step + 0.5) / self.steps
        if done < _WARM_UP_SHARE:
            return done / _WARM_UP_SHARE
        return (1 + math.cos(math.pi * (done - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE))) / 2

    def _loss(self, batch: Tensors, train: bool) -> torch.Tensor:
        if self.policy.training != train:
            self.policy.train(train)
        batch = {name: value.to(self.device, non_blocking=True) for name, value in batch.items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            loss: torch.Tensor = self.policy.loss(batch, self._training.gripper_weight)
        return loss
