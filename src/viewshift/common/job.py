"""The entry point that every workflow script shares."""

import gc
import inspect
import json
import platform
import sys
from collections.abc import Callable
from pathlib import Path

from pydantic import validate_call

from viewshift.common.errors import ViewshiftError
from viewshift.common.store import lineage, read_manifest


def run(main: Callable[..., None]) -> None:
    """Call `main` with the arguments that a rule sends on standard input.

    The first line holds what decides the result: settings, code hash and package versions.
    The second holds file paths, the stored inputs and the commit.
    A command line would be too short for them. Names that start with `_` only decide reruns.
    """
    recipe, context = map(json.loads, sys.stdin)
    given = recipe["settings"] | context["files"]
    arguments = {name: value for name, value in given.items() if not name.startswith("_")}
    try:
        if "provenance" in inspect.signature(main).parameters:
            arguments["provenance"] = recipe | {
                "commit": context["commit"],
                "python": platform.python_version(),
                "machine": platform.machine(),
                "lineage": lineage(read_manifest(Path(path)) for path in context["inputs"]),
            }
        validate_call(main)(**arguments)
    except ViewshiftError as error:
        sys.exit(f"error: {error}")
    # The interpreter's exit would walk every object, which a short job feels.
    gc.freeze()
