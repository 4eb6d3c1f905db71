"""Load a user's class, or connect to a server."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from viewshift.common.gpus import one_visible_gpu
from viewshift.common.plugins import load
from viewshift.evaluate.openpi import OpenpiServer
from viewshift.evaluate.settings import External, Trial
from viewshift.evaluate.vla_eval import VlaEvalServer


class Loaded(NamedTuple):
    """A policy, what messages call it, and the context in which its code runs."""

    policy: Any
    name: str
    running: Callable[[], AbstractContextManager[None]] = nullcontext


@contextmanager
def loaded(entry: External, trial: Trial) -> Iterator[Loaded]:
    """Yield the policy of `entry`. A process that runs several jobs loads a class only once."""
    with ExitStack() as stack:
        if entry.resources.gpu == 1:
            stack.enter_context(one_visible_gpu())
        if entry.class_:
            # The path must hold wherever the policy changes its working folder to.
            checkpoint = entry.checkpoint and entry.checkpoint.absolute()
            policy = _instance(entry.class_, checkpoint, json.dumps(entry.options))
            yield Loaded(policy, entry.class_, load(entry.class_).running)
            return
        sockets = stack.enter_context(ExitStack())
        is_openpi = entry.protocol == "openpi"
        server = OpenpiServer(entry, sockets) if is_openpi else VlaEvalServer(entry, sockets, trial)
        yield Loaded(server, server.name)


@cache
def _instance(reference: str, checkpoint: Path | None, options: str) -> Any:
    given = {"checkpoint": checkpoint} if checkpoint else {}
    return load(reference)(**given, **json.loads(options))
