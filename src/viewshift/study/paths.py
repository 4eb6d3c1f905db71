"""Where each rule writes, relative to the results folder, and what its wildcards may be."""

import re
from collections.abc import Iterable
from pathlib import Path

from viewshift.jobs.ledger import ORDERS
from viewshift.policy.settings import BACKBONE_PATTERN
from viewshift.report.settings import PLOTS
from viewshift.study.config import Study
from viewshift.tasks.catalogue import STEP_LIMITS, TaskId

RUN = "{model}/seed{seed}/{grid}{task}"
EPISODE = f"{RUN}/{{cell}}/{{episode}}"
COMPANIONS = "intervals", "pairs", "failures"
PICTURES = "augmentation_grid", "cameras", "crop_vs_translation", "distribution_overview"


def _table(name: str, stem: str) -> dict[str, str]:
    return {name: f"{stem}.tex", f"_{name}_csv": f"{stem}.csv", f"_{name}_html": f"{stem}.html"}


def _figure(stem: str) -> dict[str, str]:
    return {"pdf": f"figures/{stem}.pdf", "png": f"figures/{stem}.png"}


def _video(stem: str) -> dict[str, str]:
    return {"video": f"videos/{stem}.webm", "_page": f"videos/{stem}.html"}


def _with_folder(name: str, stem: str, suffix: str) -> dict[str, str]:
    """Return a file that lists what is in a folder, and the folder."""
    return {name: f"{stem}.{suffix}", "folder": stem}


_EXPORT = "{layout}/{dataset}/{form}"
_COMPANIONS = {k: v for c in COMPANIONS for k, v in _table(c, f"tables/{{table}}/{c}").items()}
_POLICY, _RECORDING = "{model}/seed{seed}", {"recording": f"rollouts/{RUN}/{{cell}}.npz"}

# For each rule: what tells one of its jobs from another, and its outputs.
RULES = {
    "fetch_assets": ("", {"receipt": "scenes/assets.json"}),
    "compile_task": ("{task}/scene", {"source": "scenes{task}/task.xml"}),
    "add_groceries": ("{task}/scene", {"source": "scenes{task}/groceries.xml"}),
    "build_physics": ("{task}/{layout}", {"physics": "scenes{task}/{layout}/physics.mjb"}),
    "list_poses": ("/{grid}", {"poses": "poses/{grid}.csv"}),
    "record_demos": (
        "/{layout}{task}/{split}/{demos}",
        {"demos": "demos/{layout}{task}/{split}-{demos}.h5"},
    ),
    "import_demos": (
        "/{layout}/{dataset}{task}/{part}",
        {"demos": "demos/{layout}/{dataset}{task}/{part}.h5"},
    ),
    "export_dataset": (f"/{_EXPORT}", _with_folder("index", f"exports/{_EXPORT}", "csv")),
    "render_cache": (
        "/{layout}/{dataset}/{split}",
        {"cache": "caches/{layout}/{dataset}/{split}.h5"},
    ),
    "embed_task": ("", {"embedding": "scenes/task.safetensors"}),
    "fetch_backbone": ("/{backbone}", {"backbone": "backbones/{backbone}.safetensors"}),
    "train_policy": (f"/{_POLICY}", {"weights": f"policies/{_POLICY}/weights.safetensors"}),
    "export_policy": (f"/{_POLICY}", {"policy": f"policies/{_POLICY}/policy.onnx"}),
    "roll_out": (f"/{RUN}/{{cell}}", _RECORDING),
    "roll_out_external": (f"/{RUN}/{{cell}}", _RECORDING),
    "collect_episodes": (f"/{RUN}", {"episodes": f"episodes/{RUN}.csv"}),
    "write_table": ("/{table}", _table("tex", "tables/{table}")),
    "write_companions": ("/{table}", _COMPANIONS),
    "write_tasks": ("/{table}", _table("tasks", "tables/{table}/tasks")),
    "plot_results": ("/{table}/{plot}", _figure("{table}/{plot}")),
    "draw_picture": ("/{picture}", _figure("{picture}")),
    "film_expert": ("", _video("expert")),
    "film_episode": (f"/{EPISODE}", _video(EPISODE)),
    "film_failures": (f"/{RUN}", _with_folder("page", f"videos/{RUN}/failures", "html")),
}


def order(results: Path, rule: str, wildcards: dict[str, str]) -> Path:
    """Return where a job finds its order."""
    name = "/".join(["job", *(wildcards[key] for key in sorted(wildcards))])
    return Path(f"{results}/{ORDERS}/{rule}/{name}.json")


def task_wildcard(task: TaskId, usual: TaskId | None = None) -> str:
    """Return the part of a path that names `task`. The `usual` one needs none."""
    return "" if task == usual else f"/{task}"


def named_task(wildcard: str) -> TaskId | None:
    """Return the task that a wildcard names, if any."""
    return TaskId.parse(wildcard.removeprefix("/")) if wildcard else None


def one_of(names: Iterable[str]) -> str:
    """Return a regular expression for any of `names`."""
    return "|".join(map(re.escape, names)) or "(?!)"


def wildcards(study: Study) -> dict[str, str]:
    """Return a regular expression for each wildcard."""
    return {
        "backbone": BACKBONE_PATTERN,
        "cell": r"[a-z0-9_.-]+",
        "demos": r"[1-9]\d*",
        "dataset": one_of(study.datasets),
        "episode": r"\d+",
        "form": "lerobot|libero",
        "part": "train|validation|all",
        "picture": one_of(PICTURES),
        "plot": one_of(sum(PLOTS.values(), ())),
        "grid": one_of(study.grids),
        "layout": one_of(study.layouts),
        "model": one_of(study.models),
        "seed": r"0|[1-9]\d*",
        "split": "train|validation",
        "table": one_of(study.tables),
        "task": rf"(?:/(?:{one_of(STEP_LIMITS)})/(?:0|[1-9]\d*))?",
    }
