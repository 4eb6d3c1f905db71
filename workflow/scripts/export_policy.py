"""Export one checkpoint to ONNX."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.data.cache import Cache
from viewshift.policy.export import export
from viewshift.policy.settings import Part


def main(
    policy: Path, weights: Path, validation: Path, step: int, without: Many[Part], provenance: Json
) -> None:
    export(policy, weights, step, Cache(validation), provenance, without)
