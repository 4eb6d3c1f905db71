# Snakemake's Slurm executor; see docs/cluster.md.
# Add your own: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 50
# Memory and run time are set by each rule, and grow with each retry.
retries: 2
latency-wait: 60
# One submission runs 32 cells. The executor runs them one after another, so the submission must
# ask for one cell's core and memory and for the sum of their times. One `turn` a submission does that.
groups:
  roll_out: cells
group-components:
  cells: 32
resources:
  turn: 1
set-resource-scopes:
  turn: local
