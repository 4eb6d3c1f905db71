"""The entry point that every workflow script shares."""

import inspect
import json
import platform
import sys
from collections.abc import Callable

from pydantic import validate_call

from viewshift.common.errors import ViewshiftError


def run(main: Callable[..., None]) -> None:
    """Call `main` with the arguments that a rule sends on standard input.

    The first line holds what decides the result: settings, code hash and package versions.
    The second holds file paths and the commit. A command line would be too short for them.
    """
    recipe, context = map(json.loads, sys.stdin)
    arguments = recipe["settings"] | context["files"]
    if "provenance" in inspect.signature(main).parameters:
        machine = {"python": platform.python_version(), "machine": platform.machine()}
        arguments["provenance"] = recipe | machine | {"commit": context["commit"]}
    try:
        validate_call(main)(**arguments)
    except ViewshiftError as error:
        sys.exit(f"error: {error}")
