"""Store the CLIP embedding of the task's instruction."""

from pathlib import Path

from viewshift.common.formats import SOURCE
from viewshift.common.store import Json
from viewshift.policy.language import embed_instruction
from viewshift.policy.tensors import EMBEDDING, save_tensors
from viewshift.tasks.catalogue import TaskId


def main(embedding: Path, source: Path, provenance: Json) -> None:
    instruction = TaskId.parse(SOURCE.check(source)["about"]["task"]).instruction
    tensors = {"task": embed_instruction(instruction)}
    save_tensors(embedding, EMBEDDING, tensors, {"instruction": instruction}, provenance)
