"""Fill the cache of compiled tasks, so that an environment with no LIBERO can run them."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from viewshift.common.progress import progress
from viewshift.render.cpu.scenery import scenery
from viewshift.tasks.assets import cache_folder
from viewshift.tasks.cache import compiled, restore_assets
from viewshift.tasks.catalogue import list_tasks

# Each compiler takes about 2 GB.
_MOST_AT_ONCE = 4


def compile_tasks(names: Sequence[str]) -> None:
    """Compile these suites and tasks, or all of them."""
    tasks = list_tasks(*names)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
        for source, physics in progress(pool.map(compiled, tasks), "tasks", len(tasks)):
            restore_assets(physics.description.task, source)
            scenery(source)
    print(f"Compiled {len(tasks)} of LIBERO's tasks, in {cache_folder('')}")
