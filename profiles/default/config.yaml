# Snakemake applies this to every run, over any --profile. So it must hold no resources.
rerun-incomplete: true
scheduler: greedy
# Each job's params hold the versions of its own packages; a changed conda file must not rerun all.
rerun-triggers: [mtime, params, input, code]
