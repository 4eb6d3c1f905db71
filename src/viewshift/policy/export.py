"""Turn a checkpoint into an ONNX graph that names its inputs."""

import json
import logging
import warnings
from collections.abc import Collection
from pathlib import Path

import numpy as np
import onnxruntime
import onnxscript  # noqa: F401  (torch.onnx needs it, and its version shapes the graph)
import torch
from torch import nn

from viewshift.common.errors import ViewshiftError
from viewshift.common.formats import POLICY, WEIGHTS
from viewshift.common.store import Json, replacing
from viewshift.data.cache import Cache
from viewshift.policy.base import Policy
from viewshift.policy.batches import plain_batches
from viewshift.policy.following import FollowingPolicy
from viewshift.policy.network import make_policy
from viewshift.policy.settings import Network, Part
from viewshift.policy.tensors import load_tensors, unnest
from viewshift.policy.told import ToldPolicy

_TOLERANCE_M = 0.001
_CHECKED_SAMPLES = 32


class _Positional(nn.Module):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, *values: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(self.policy(dict(zip(self.policy.inputs, values, strict=True))).values())


def load_policy(weights: Path, step: int) -> tuple[Policy, Json]:
    """Return the policy as it was after `step`, ready to predict, and the run's manifest."""
    tensors, manifest = load_tensors(weights, WEIGHTS)
    about = manifest["about"]
    resolution, told = about["data"]["render"]["resolution"], about["data"].get("instructions", [])
    policy = make_policy(Network(**about["network"]), resolution, about["chunk"], len(told))
    policy.load_state_dict(unnest(f"step{step}", tensors))
    return policy.eval(), manifest


@torch.no_grad()
def export(
    path: Path,
    weights: Path,
    step: int,
    validation: Cache,
    provenance: Json,
    without: Collection[Part] = (),
) -> None:
    """Write the graph, provided that its targets are within 1 mm of PyTorch's."""
    policy, manifest = load_policy(weights, step)
    if isinstance(policy, FollowingPolicy):
        policy.without = without
    batch = next(plain_batches(validation, _CHECKED_SAMPLES))
    batch |= policy.first_inputs(batch)
    expected = policy(batch)
    rows = zip(*(batch[name].unsqueeze(1) for name in policy.inputs), strict=True)
    samples = [dict(zip(policy.inputs, row, strict=True)) for row in rows]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with replacing(path) as scratch, warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Positional(policy).eval(),
            tuple(samples[0].values()),
            input_names=policy.inputs,
            output_names=list(expected),
            dynamo=True,
            verbose=False,
        )
        assert program
        # Each node would carry a stack trace, with the paths of this machine.
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()
        if isinstance(policy, ToldPolicy):
            told = zip(manifest["about"]["data"]["instructions"], policy.sentences, strict=True)
            program.model.metadata_props.update({k: json.dumps(v.tolist()) for k, v in told})
        program.save(scratch, external_data=False)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(scratch, options)
        feeds = ({name: value.numpy() for name, value in sample.items()} for sample in samples)
        targets = np.concatenate([session.run(["targets"], feed)[0] for feed in feeds])
        error_m = float(np.linalg.norm(targets - expected["targets"].numpy(), axis=-1).max())
        if not error_m <= _TOLERANCE_M:
            raise ViewshiftError(f"the graph's targets are {error_m:.4f} m from those of {weights}")

    run = manifest["about"]
    [point] = [point for point in run["curve"] if point["step"] == step]
    needs = policy.needs
    if needs in ("image", "calibration") and (run["data"]["views"] > 1 or run["data"].get("mixed")):
        needs = "simulator" if needs == "image" else f"{needs}+simulator"
    about = {"needs": needs, "export_error_m": error_m, **run, **point}
    POLICY.seal(path, about, provenance)
