"""The CLIP embedding of a task's instruction."""

import open_clip
import torch

from viewshift.common.errors import ViewshiftError

# OpenAI's weights were trained with QuickGELU; open_clip's plain ViT-B-32 would use GELU.
_ARCHITECTURE = "ViT-B-32-quickgelu"


def embed_instruction(instruction: str) -> torch.Tensor:
    """Return the unit-length 512-d text feature of OpenAI's CLIP ViT-B/32."""
    try:
        clip = open_clip.create_model(_ARCHITECTURE, pretrained="openai").eval()
    except OSError as error:
        raise ViewshiftError(f"can't download CLIP ViT-B/32: {error}") from error
    with torch.no_grad():
        tokens = open_clip.get_tokenizer(_ARCHITECTURE)([instruction])
        embedding: torch.Tensor = clip.encode_text(tokens, normalize=True)[0]
    return embedding
