# The validated study, and the values that each wildcard may take.

import re
import sys
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from viewshift.common.errors import ViewshiftError
from viewshift.policy.settings import BACKBONE_PATTERN
from viewshift.report.settings import PLOTS
from viewshift.study import demands, paths, targets
from viewshift.study.home import PROJECT
from viewshift.study.load import load_study
from viewshift.study.report_graph import ReportGraph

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

GRAPH = ReportGraph(STUDY)
OUT = GRAPH.results.as_posix()
TRAINED = [model for model in STUDY.models if model not in STUDY.external]


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    backbone=BACKBONE_PATTERN,
    cell=r"[a-z0-9_.-]+",
    demos=r"[1-9]\d*",
    dataset=one_of(STUDY.datasets),
    detail=r"reduced(?:-\d+)?|stock",
    episode=r"\d+",
    picture=one_of(paths.PICTURES),
    plot=one_of(sum(PLOTS.values(), ())),
    grid=one_of(STUDY.grids),
    layout=one_of(STUDY.layouts),
    model=one_of(STUDY.models),
    seed=r"0|[1-9]\d*",
    split="train|validation",
    table=one_of(STUDY.tables),
    task=r"(?:task\.\d/)?",
