"""A training run from caches to stored weights, which survives being interrupted."""

import math
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import WEIGHTS
from viewshift.common.progress import progress
from viewshift.common.store import Json, causes, manifest_path
from viewshift.data.cache import Cache
from viewshift.policy import tensors
from viewshift.policy.base import Policy
from viewshift.policy.batches import Batches, Schedule, as_tensors, plain_batches
from viewshift.policy.devices import training_device
from viewshift.policy.network import make_policy
from viewshift.policy.settings import Network, Training
from viewshift.policy.tensors import Tensors, load_tensors, nest, save_tensors, unnest
from viewshift.policy.trainer import Trainer

_CURVE_POINTS = 10
_SAVE_EVERY_S, _USUAL_STATE_BYTES = 30, 150e6
"""A larger state takes longer to write, and is saved that much less often."""


@dataclass(frozen=True)
class Inputs:
    """The files that a run reads."""

    train: Path
    validation: Path
    embedding: Path
    backbone: Path | None


def resume_path(weights: Path) -> Path:
    """Return where the run that will write `weights` keeps its unfinished state."""
    return weights.with_name("unfinished.safetensors")


def train_policy(
    weights: Path,
    inputs: Inputs,
    network: Network,
    training: Training,
    schedule: Schedule,
    seed: int,
    provenance: Json,
    needs_gpu: bool = False,
) -> None:
    """Train a policy. Write each checkpoint as `step{n}/…`, and the loss curve in the manifest."""
    cache, validation = Cache(inputs.train), Cache(inputs.validation)
    policy = _initial_policy(inputs, cache, network, seed)
    batches = Batches(cache, schedule, training, seed, images=bool(network.backbone))
    with training_device(bool(network.backbone), needs_gpu) as device:
        trainer = Trainer(policy, training, seed, device)
        provenance = provenance | {"device": device.type, "bf16": trainer.bf16}
        kept, curve = _optimise(weights, trainer, training, batches, validation, provenance)
    about = {
        "network": network.model_dump(),
        "chunk": cache.columns["targets"].shape[1],
        "data": cache.manifest["about"],
        "curve": curve,
    }
    save_tensors(weights, WEIGHTS, kept, about, provenance)
    for path in resume_path(weights), manifest_path(resume_path(weights)):
        path.unlink(missing_ok=True)


def _optimise(
    weights: Path,
    trainer: Trainer,
    training: Training,
    batches: Batches,
    validation: Cache,
    provenance: Json,
) -> tuple[Tensors, list[Json]]:
    """Take the steps that are left. Return the checkpoints with each step's loss, and the curve."""
    kept, curve = _resume(resume_path(weights), trainer, provenance)

    checkpoints = {training.checkpoint_step(n + 1) for n in range(training.checkpoints)}
    every = math.ceil(training.steps / _CURVE_POINTS)
    next_save = time.monotonic() + _SAVE_EVERY_S
    for loss in progress(
        trainer.run(batches),
        f"training {weights.parent.parent.name}/{weights.parent.name}",
        training.steps - trainer.step,
        partial(_losses, trainer, kept["losses"], curve),
    ):
        kept["losses"][trainer.step - 1] = loss
        if trainer.step in checkpoints or trainer.step % every == 0:
            recent = kept["losses"][curve[-1]["step"] if curve else 0 : trainer.step]
            point = {"step": trainer.step, "train_loss": trainer.finite(recent.mean().item())}
            held_out = plain_batches(validation, training.batch_size)
            curve.append(point | {"validation_loss": trainer.validate(held_out)})
        if trainer.step in checkpoints:
            kept |= nest(f"step{trainer.step}", trainer.policy.state_dict())
        if time.monotonic() > next_save:
            trainer.finite(loss.item())
            state = nest("kept", kept) | nest("trainer", trainer.state())
            save_tensors(resume_path(weights), tensors.RESUME, state, {"curve": curve}, provenance)
            size = sum(value.nbytes for value in state.values()) / _USUAL_STATE_BYTES
            next_save = time.monotonic() + _SAVE_EVERY_S * max(size, 1)
    return kept, curve


def _losses(trainer: Trainer, losses: torch.Tensor, curve: list[Json]) -> str:
    """Return the mean loss of the last steps, and the latest on the validation demos."""
    validation = f", validation loss {curve[-1]['validation_loss']:.3g}" if curve else ""
    return f"loss {losses[: trainer.step][-10:].mean().item():.3g}{validation}"


def _initial_policy(inputs: Inputs, cache: Cache, network: Network, seed: int) -> Policy:
    torch.manual_seed(seed)
    told, chunk = cache.manifest["about"].get("instructions", []), cache.columns["targets"].shape[1]
    policy = make_policy(network, cache.resolution, chunk, len(told))
    known = load_tensors(inputs.embedding, tensors.EMBEDDING)[0]
    task = torch.stack([known[text] for text in told]) if network.is_told else known["task"]
    policy.adapt(as_tensors(cache), task)
    if policy.backbone and inputs.backbone:
        policy.backbone.load_state_dict(load_tensors(inputs.backbone, tensors.BACKBONE)[0])
    return policy


def _resume(path: Path, trainer: Trainer, provenance: Json) -> tuple[Tensors, list[Json]]:
    """Restore `trainer` if `path` is whole and from the same run. Return what it had recorded."""
    with suppress(ViewshiftError):
        state, manifest = load_tensors(path, tensors.RESUME)
        if causes(manifest["provenance"]) == causes(provenance):
            trainer.restore(unnest("trainer", state))
            print(f"resuming after step {trainer.step}", file=sys.stderr)
            kept = {name: value.clone() for name, value in unnest("kept", state).items()}
            kept["losses"] = kept["losses"].to(trainer.device)
            return kept, manifest["about"]["curve"]
    return {"losses": torch.zeros(trainer.steps, device=trainer.device)}, []
