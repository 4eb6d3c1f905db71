# Snakemake's Slurm executor. It has not been run on a cluster yet.
# Add your own: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 50
# Memory and run time are set by each rule; a retry asks for more memory.
retries: 2
latency-wait: 60
# One submission runs 32 cells, as many at once as `cores` allows.
cores: 8
groups:
  roll_out: cells
group-components:
  cells: 32
