# The validated study, and the paths that rules read and write.

import re
import sys
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from viewshift.common.errors import ViewshiftError
from viewshift.policy.settings import BACKBONE_PATTERN
from viewshift.report.settings import PLOTS
from viewshift.study import arguments, demands
from viewshift.study.home import PROJECT
from viewshift.study.load import load_study

# Snakemake lists the files from the command line first, though they are the stronger ones.
FILES = [Path(file) for file in workflow.configfiles[-1:] + workflow.configfiles[:-1]]
MERGED = {}
if not workflow.modifier.is_main_snakefile():
    FILES.insert(0, PROJECT / "config" / "config.yaml")
    MERGED = load_configfile(FILES[0])
update_config(MERGED, config)
try:
    STUDY = load_study(MERGED, FILES)
except ViewshiftError as error:
    sys.exit(str(error))

OUT = Path(STUDY.results).expanduser().as_posix()
TRAINED = [model for model in STUDY.models if model not in STUDY.external]
SCENES = f"{OUT}/scenes/{{task}}"
RECORDING = f"{OUT}/rollouts/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.npz"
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
    detail=r"reduced(?:-\d+)?|stock",
    episode=r"\d+",
    picture=one_of(PICTURES),
    plot=one_of(sum(PLOTS.values(), ())),
    grid=one_of(STUDY.grids),
    layout=one_of(STUDY.layouts),
    model=one_of(STUDY.models),
    seed=r"0|[1-9]\d*",
    split="train|validation",
    table=one_of(STUDY.tables),
    task=r"(?:task\.\d/)?",


def downloads():
    names = {STUDY.resolved(model).network.backbone for model in TRAINED} - {None}
    return [f"{OUT}/backbones/{name}.safetensors" for name in sorted(names)]


def stores(**paths):
    """Return outputs: each stored file and its manifest."""
    return paths | {f"_{name}_manifest": f"{path}.json" for name, path in paths.items()}


def reads(**paths):
    """Return inputs: each stored file, with its small manifest standing for it in comparisons."""
    given = {name: path for name, path in paths.items() if path}
    return stores(**given) | {name: ancient(path) for name, path in given.items()}


def scene_of(layout, name, grid=None):
    """Return a compiled model of the study's task, or of the other one that `grid` is run in."""
    number = STUDY.task_of(grid) if grid else STUDY.task.number
    task = "" if number == STUDY.task.number else f"task.{number}/"
    return f"{OUT}/scenes/{task}{layout}/{name}.mjb"


def task_settings(wildcards):
    number = int(wildcards.task[-2]) if wildcards.task else STUDY.task.number
    return dict(task=STUDY.task.model_copy(update={"number": number}))


def visual_settings(wildcards):
    """`reduced-N` is for a user's policy, which has its own resolution and a wrist camera."""
    detail, _, side = wildcards.detail.partition("-")
    return dict(
        clutter=not STUDY.layouts[wildcards.layout].scatter,
        reduced_for=int(side or STUDY.render.resolution) if detail == "reduced" else None,
        close_up=bool(side),
    )


def demos_of(layout, split, count):
    return f"{OUT}/demos/{layout}/{split}-{count}.h5"


def cache_of(model, split):
    entry = STUDY.resolved(model)
    return f"{OUT}/caches/{entry.layout}/{entry.dataset}/{split}.h5"


def cache_inputs(wildcards):
    dataset = STUDY.datasets[wildcards.dataset]
    count = dataset.demos if wildcards.split == "train" else dataset.validation_demos
    demos = demos_of(wildcards.layout, wildcards.split, count)
    if dataset.file:
        demos = f"{OUT}/demos/{wildcards.layout}/{wildcards.dataset}/{wildcards.split}.h5"
    return reads(demos=demos, visuals=scene_of(wildcards.layout, STUDY.render.detail))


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
    model, grid = wildcards.model, wildcards.grid
    layout, render = STUDY.resolved(model).layout, STUDY.render_of(model)
    detail = render and render.detail
    if model in STUDY.external and detail == "reduced":
        detail = f"reduced-{render.resolution}"
    return reads(
        policy=model in TRAINED and f"{OUT}/policies/{model}/seed{wildcards.seed}/policy.onnx",
        physics=scene_of(layout, "physics", grid),
        visuals=detail and scene_of(layout, detail, grid),
    )


def rollout_settings(wildcards):
    model = wildcards.model
    settings = arguments.rollout(STUDY, model, wildcards.grid, wildcards.cell)
    return settings | (
        {} if model in TRAINED else arguments.external(STUDY, model, int(wildcards.seed))
    )


def external_entry(wildcards):
    return STUDY.external[wildcards.model].model_dump(by_alias=True, exclude_unset=True)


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
    return reads(visuals=scene_of(layout, "stock"), demos=demos_of(layout, "validation", 1))


def video_inputs(wildcards):
    entry = STUDY.resolved(wildcards.model)
    name = arguments.job_of(STUDY, wildcards.model, wildcards.grid, wildcards.cell)
    folder = f"{OUT}/rollouts/{wildcards.model}/seed{wildcards.seed}/{wildcards.grid}"
    visuals = scene_of(entry.layout, "stock", wildcards.grid)
    return reads(visuals=visuals) | {"recording": f"{folder}/{name}.npz"}


def built_tables():
    detailed = [table for table in STUDY.build if not STUDY.tables[table].is_summary]
    companions = [f"{table}/{part}" for table in detailed for part in COMPANIONS]
    return [f"{OUT}/tables/{name}.tex" for name in [*STUDY.build, *companions]]


def built_figures():
    plots = [f"{table}/{plot}" for table in STUDY.build for plot in arguments.plots(STUDY, table)]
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
