"""Where each rule writes, relative to the results folder."""

from pathlib import Path

from viewshift.jobs.ledger import ORDERS

RUN = "{model}/seed{seed}/{grid}"
EPISODE = f"{RUN}/{{cell}}/{{episode}}"
COMPANIONS = "intervals", "pairs", "failures"
PICTURES = "augmentation_grid", "cameras", "crop_vs_translation", "distribution_overview"


def _table(name: str, stem: str) -> dict[str, str]:
    return {name: f"{stem}.tex", f"_{name}_csv": f"{stem}.csv", f"_{name}_html": f"{stem}.html"}


def _figure(stem: str) -> dict[str, str]:
    return {"pdf": f"figures/{stem}.pdf", "png": f"figures/{stem}.png"}


def _video(stem: str) -> dict[str, str]:
    return {"video": f"videos/{stem}.webm", "_page": f"videos/{stem}.html"}


_OUTPUTS = {
    "fetch_assets": {"receipt": "scenes/assets.json"},
    "compile_task": {"source": "scenes/{task}task.xml"},
    "build_physics": {"physics": "scenes/{task}{layout}/physics.mjb"},
    "build_visuals": {"visuals": "scenes/{task}{layout}/{detail}.mjb"},
    "list_poses": {"poses": "poses/{grid}.csv"},
    "record_demos": {"demos": "demos/{layout}/{split}-{demos}.h5"},
    "import_demos": {"demos": "demos/{layout}/{dataset}/{split}.h5"},
    "render_cache": {"cache": "caches/{layout}/{dataset}/{split}.h5"},
    "embed_task": {"embedding": "scenes/task.safetensors"},
    "fetch_backbone": {"backbone": "backbones/{backbone}.safetensors"},
    "train_policy": {"weights": "policies/{model}/seed{seed}/weights.safetensors"},
    "export_policy": {"policy": "policies/{model}/seed{seed}/policy.onnx"},
    "roll_out": {"recording": f"rollouts/{RUN}/{{cell}}.npz"},
    "roll_out_external": {"recording": f"rollouts/{RUN}/{{cell}}.npz"},
    "collect_episodes": {"episodes": f"episodes/{RUN}.csv"},
    "write_table": _table("tex", "tables/{table}"),
    "write_companions": {
        name: path
        for part in COMPANIONS
        for name, path in _table(part, f"tables/{{table}}/{part}").items()
    },
    "plot_results": _figure("{table}/{plot}"),
    "draw_picture": _figure("{picture}"),
    "film_expert": _video("expert"),
    "film_episode": _video(EPISODE),
    "keep_records": {"receipt": f"kept/{RUN}.json"},
}


def outputs(results: Path, rule: str) -> dict[str, str]:
    """Return a rule's outputs by name, with its wildcards in braces."""
    if rule == "write_report":
        return {"pdf": "paper/paper.pdf"}
    return {name: f"{results}/{path}".removeprefix("./") for name, path in _OUTPUTS[rule].items()}


def order(results: Path, rule: str, wildcards: dict[str, str]) -> Path:
    """Return where a job finds its order."""
    name = "/".join(["job", *(wildcards[key] for key in sorted(wildcards))])
    return Path(f"{results}/{ORDERS}/{rule}/{name}.json")
