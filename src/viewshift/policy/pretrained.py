"""Download pretrained image backbones."""

from pathlib import Path

import timm

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown
from viewshift.common.store import Json
from viewshift.policy.backbone import Backbone
from viewshift.policy.tensors import BACKBONE, save_tensors


def fetch_backbone(path: Path, name: str, resolution: int, provenance: Json) -> None:
    """Store timm's pretrained weights for `name`, fitted to `resolution`."""
    tagged = timm.list_pretrained()
    if name not in {*tagged, *timm.list_models(pretrained=True, include_tags=False)}:
        raise ViewshiftError(f"network.backbone: {unknown('timm model', name, tagged)}")
    try:
        backbone = Backbone(name, resolution, pretrained=True)
    except OSError as error:
        raise ViewshiftError(f"can't download timm/{name}: {error}") from error
    save_tensors(path, BACKBONE, backbone.state_dict(), {"name": name}, provenance)
