"""The CLIP embeddings of instructions."""

from collections.abc import Iterable

import open_clip
import torch

from viewshift.common.errors import ViewshiftError
from viewshift.policy.tensors import Tensors

# OpenAI's weights were trained with QuickGELU; open_clip's plain ViT-B-32 would use GELU.
_ARCHITECTURE = "ViT-B-32-quickgelu"


def embed_instructions(instructions: Iterable[str]) -> Tensors:
    """Return each one's unit-length 512-d text feature from OpenAI's CLIP ViT-B/32."""
    try:
        clip = open_clip.create_model(_ARCHITECTURE, pretrained="openai").eval()
    except OSError as error:
        raise ViewshiftError(f"can't download CLIP ViT-B/32: {error}") from error
    tokens = open_clip.get_tokenizer(_ARCHITECTURE)
    with torch.no_grad():
        return {text: clip.encode_text(tokens([text]), normalize=True)[0] for text in instructions}
