# The validated study, and the values that each wildcard may take.

import gc
import sys
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from viewshift.common.errors import ViewshiftError
from viewshift.study import demands, paths, targets
from viewshift.study.graph import Graph
from viewshift.study.home import PROJECT
from viewshift.study.load import load_study

# Looking for garbage among the modules that are loaded by now would take a fifth of a short run.
gc.freeze()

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

GRAPH = Graph(STUDY)
# Workflows that use this one as a module build their own paths on it.
OUT = GRAPH.results.as_posix()
TRAINED = [model for model in STUDY.models if model not in STUDY.external]


wildcard_constraints:
    **paths.wildcards(STUDY),
