# The validated study, and the paths that rules read and write.

import re
import sys
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.policy.settings import BACKBONE_PATTERN
from viewshift.report.settings import PLOTS
from viewshift.study import arguments
from viewshift.study.load import load_study

try:
    # Snakemake lists the files from the command line first, though they are the stronger ones.
    STUDY = load_study(
        config, [Path(f) for f in workflow.configfiles[-1:] + workflow.configfiles[:-1]]
    )
except ViewshiftError as error:
    sys.exit(str(error))

OUT = Path(STUDY.results).expanduser().as_posix()
EPISODE = "{model}/seed{seed}/{grid}/{cell}/{episode}"
COMPANIONS = "intervals", "pairs", "failures"
PICTURES = "augmentation_grid", "cameras", "crop_vs_translation", "distribution_overview"


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    backbone=BACKBONE_PATTERN,
    cell=r"[a-z0-9_.-]+",
    demos=r"\d+",
    dataset=one_of(STUDY.datasets),
    detail="reduced|stock",
    episode=r"\d+",
    picture=one_of(PICTURES),
    plot=one_of(sum(PLOTS.values(), ())),
    grid=one_of(STUDY.grids),
    layout=one_of(STUDY.layouts),
    model=one_of(STUDY.models),
    seed=r"0|[1-9]\d*",
    split="train|validation",
    table=one_of(STUDY.tables),


def downloads():
    names = {STUDY.resolved(model).network.backbone for model in STUDY.models} - {None}
    return [f"{OUT}/backbones/{name}.safetensors" for name in sorted(names)]


def stores(**paths):
    """Return outputs: each stored file and its manifest."""
    return paths | {f"_{name}_manifest": f"{path}.json" for name, path in paths.items()}


def reads(**paths):
    """Return inputs: each stored file, with its small manifest standing for it in comparisons."""
    given = {name: path for name, path in paths.items() if path}
    return stores(**given) | {name: ancient(path) for name, path in given.items()}


def visuals_of(layout, detail=None):
    return f"{OUT}/scenes/{layout}/{detail or STUDY.render.detail}.mjb"


def demos_of(layout, split, count):
    return f"{OUT}/demos/{layout}/{split}-{count}.h5"


def cache_of(model, split):
    entry = STUDY.resolved(model)
    return f"{OUT}/caches/{entry.layout}/{entry.dataset}/{split}.h5"


def cache_inputs(wildcards):
    dataset = STUDY.datasets[wildcards.dataset]
    count = dataset.demos if wildcards.split == "train" else dataset.validation_demos
    demos = demos_of(wildcards.layout, wildcards.split, count)
    return reads(demos=demos, visuals=visuals_of(wildcards.layout))


def training_inputs(wildcards):
    backbone = STUDY.resolved(wildcards.model).network.backbone
    return reads(
        train=cache_of(wildcards.model, "train"),
        validation=cache_of(wildcards.model, "validation"),
        embedding=rules.embed_task.output.embedding,
        backbone=backbone and f"{OUT}/backbones/{backbone}.safetensors",
    )


def export_inputs(wildcards):
    run = f"{OUT}/policies/{STUDY.run_of(wildcards.model)}/seed{wildcards.seed}"
    validation = cache_of(wildcards.model, "validation")
    return reads(weights=f"{run}/weights.safetensors", validation=validation)


def rollout_inputs(wildcards):
    entry = STUDY.resolved(wildcards.model)
    return reads(
        policy=f"{OUT}/policies/{wildcards.model}/seed{wildcards.seed}/policy.onnx",
        physics=f"{OUT}/scenes/{entry.layout}/physics.mjb",
        visuals=entry.network.backbone and visuals_of(entry.layout),
    )


def recordings_of(model, seed, grid):
    folder = f"{OUT}/rollouts/{model}/seed{seed}/{grid}"
    return [f"{folder}/{name}.npz" for name in arguments.jobs(STUDY, model, grid)]


def episodes_of(table):
    runs = arguments.evaluations(STUDY, table)
    return [f"{OUT}/episodes/{model}/seed{seed}/{grid}.csv" for model, seed, grid in runs]


def built_records():
    """Return records as targets: Snakemake would not miss a deleted one while its table stands."""
    runs = [run for table in STUDY.build for run in arguments.evaluations(STUDY, table)]
    recordings = [path for run in runs for path in recordings_of(*run)]
    return recordings + [path for table in STUDY.build for path in episodes_of(table)]


def companion_outputs():
    outputs = {}
    for part in COMPANIONS:
        stem, labels = f"{OUT}/tables/{{table}}/{part}", {"table": "{table}", "part": part}
        outputs[part], outputs[f"_{part}_csv"] = f"{stem}.tex", f"{stem}.csv"
        outputs[f"_{part}_html"] = report(f"{stem}.html", category="Tables", labels=labels)
    return outputs


def picture_inputs():
    layout = STUDY.pictures.layout
    return reads(visuals=visuals_of(layout, "stock"), demos=demos_of(layout, "validation", 1))


def video_inputs(wildcards):
    entry = STUDY.resolved(wildcards.model)
    jobs = arguments.jobs(STUDY, wildcards.model, wildcards.grid)
    name = arguments.WHOLE_GRID if arguments.WHOLE_GRID in jobs else wildcards.cell
    folder = f"{OUT}/rollouts/{wildcards.model}/seed{wildcards.seed}/{wildcards.grid}"
    return reads(visuals=visuals_of(entry.layout, "stock")) | {"recording": f"{folder}/{name}.npz"}


def built_tables():
    detailed = [table for table in STUDY.build if not STUDY.tables[table].is_summary]
    companions = [f"{table}/{part}" for table in detailed for part in COMPANIONS]
    return [f"{OUT}/tables/{name}.tex" for name in [*STUDY.build, *companions]]


def built_figures():
    plots = [f"{table}/{plot}" for table in STUDY.build for plot in PLOTS[STUDY.tables[table].kind]]
    return [f"{OUT}/figures/{name}.pdf" for name in [*PICTURES, *plots]]


def built_videos():
    names = [
        EPISODE.format(
            model=video.model,
            seed=STUDY.seeds_of(video.model)[0] if video.seed is None else video.seed,
            grid=video.grid,
            cell=video.cell or list(STUDY.grids[video.grid].cells)[-1],
            episode=video.episode,
        )
        for video in STUDY.videos
    ]
    return [f"{OUT}/videos/{name}.webm" for name in ["expert", *names]]


def built_poses():
    grids = [STUDY.pictures.training_cameras, *arguments.built_grids(STUDY)]
    return [f"{OUT}/poses/{grid}.csv" for grid in grids]
