"""Store the CLIP embeddings of the task's instruction, and of all that the expert follows."""

from pathlib import Path

from viewshift.common.formats import SOURCE
from viewshift.common.store import Json
from viewshift.policy.language import embed_instructions
from viewshift.policy.tensors import EMBEDDING, save_tensors
from viewshift.tasks.catalogue import TaskId, list_tasks
from viewshift.tasks.naming import TAUGHT_SUITES


def main(embedding: Path, source: Path, provenance: Json) -> None:
    instruction = TaskId.parse(SOURCE.check(source)["about"]["task"]).instruction
    taught = [task.instruction for task in list_tasks(*TAUGHT_SUITES)]
    tensors = embed_instructions([instruction, *taught])
    tensors["task"] = tensors[instruction].clone()
    save_tensors(embedding, EMBEDDING, tensors, {"instruction": instruction}, provenance)
