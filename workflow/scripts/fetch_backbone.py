"""Store a pretrained backbone beside the results, so that training needs no network."""

from pathlib import Path

from viewshift.common.store import Json
from viewshift.policy.pretrained import fetch_backbone


def main(backbone: Path, name: str, resolution: int, provenance: Json) -> None:
    fetch_backbone(backbone, name, resolution, provenance)
