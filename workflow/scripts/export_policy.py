"""Export one checkpoint to ONNX."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.data.cache import Cache
from viewshift.policy.export import export


def main(policy: Path, weights: Path, validation: Path, step: int, provenance: Json) -> None:
    export(policy, weights, step, Cache(validation), provenance)
