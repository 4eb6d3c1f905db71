"""Tensors on disk, as safetensors: loading them runs no code."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from viewshift.common.store import Format, Json, replacing

Tensors = dict[str, torch.Tensor]

BACKBONE = Format("backbone", 1)
EMBEDDING = Format("task embedding", 1)
RESUME = Format("unfinished training", 1)


def save_tensors(
    path: Path, form: Format, tensors: Mapping[str, torch.Tensor], about: Json, provenance: Json
) -> None:
    """Write `tensors` with their manifest."""
    with replacing(path) as scratch:
        # safetensors' own file writer ignores the umask, and leaves the file private.
        scratch.write_bytes(save({name: t.cpu().contiguous() for name, t in tensors.items()}))
    form.seal(path, about, provenance)


def load_tensors(path: Path, form: Format) -> tuple[Tensors, Json]:
    """Return the tensors and the manifest that `save_tensors` wrote."""
    manifest = form.check(path)
    return load_file(path), manifest


def nest(prefix: str, tensors: Mapping[str, torch.Tensor]) -> Tensors:
    """Return copies of `tensors` on the CPU, named `prefix/name`."""
    return {f"{prefix}/{name}": t.detach().to("cpu", copy=True) for name, t in tensors.items()}


def unnest(prefix: str, tensors: Tensors) -> Tensors:
    """Return the tensors that `nest` put under `prefix`, by their own names."""
    start = f"{prefix}/"
    return {name.removeprefix(start): t for name, t in tensors.items() if name.startswith(start)}
