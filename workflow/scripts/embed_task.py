"""Store the CLIP embedding of the task's instruction."""

from pathlib import Path

from viewshift.common.formats import SOURCE
from viewshift.common.store import Json
from viewshift.policy.language import embed_instruction
from viewshift.policy.tensors import EMBEDDING, save_tensors


def main(embedding: Path, source: Path, provenance: Json) -> None:
    instruction = SOURCE.check(source)["about"]["instruction"]
    tensors = {"task": embed_instruction(instruction)}
    save_tensors(embedding, EMBEDDING, tensors, {"instruction": instruction}, provenance)
