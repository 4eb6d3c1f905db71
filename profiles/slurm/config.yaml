# Snakemake's Slurm executor. Partition and account are yours to add: see docs/cluster.md.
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
