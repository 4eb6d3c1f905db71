# Snakemake applies this to every run, over any --profile. So it must hold no resources.
rerun-incomplete: true
scheduler: greedy
# The workflow takes its own lock, which a killed run does not leave behind.
nolock: true
# Each job's params hold the versions of its own packages; a changed conda file must not rerun all.
rerun-triggers: [mtime, params, input, code]
