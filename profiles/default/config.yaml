# Snakemake applies this to every run, over any --profile. So it must hold no resources.
__use_yte__: true
__definitions__:
  - import sys, viewshift.cli.arguments
  - viewshift.cli.arguments.check(sys.argv[1:])
rerun-incomplete: true
scheduler: greedy
# The workflow takes its own lock, which a killed run does not leave behind.
nolock: true
# Manifests decide which of viewshift's jobs are due. The triggers that are left out, `input` and
# `software-env`, would only start jobs that find nothing to do.
rerun-triggers: [mtime, params, code]
