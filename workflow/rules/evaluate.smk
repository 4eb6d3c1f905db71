rule roll_out:
    """Run the episodes of one camera cell, or of a whole grid for a blind model."""
    input:
        unpack(rollout_inputs),
    output:
        recording=RECORDING,
    log:
        f"{OUT}/logs/roll_out/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.log",
    benchmark:
        f"{OUT}/timings/roll_out/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.tsv"
    wildcard_constraints:
        model=one_of(TRAINED),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(demands.rollout_megabytes(STUDY)),
        runtime=growing(rollout_minutes),
        turn=1,  # See profiles/slurm.
    params:
        **job("roll_out", rollout_settings),
    shell:
        SCRIPT


rule roll_out_external:
    """Run a policy of the user's on some cells. A cluster does not group these: each may need a GPU."""
    input:
        unpack(rollout_inputs),
    output:
        recording=RECORDING,
    log:
        f"{OUT}/logs/roll_out_external/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.log",
    benchmark:
        f"{OUT}/timings/roll_out_external/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.tsv"
    wildcard_constraints:
        model=one_of(STUDY.external),
    conda:
        ENVIRONMENT
    threads: lambda w: STUDY.external[w.model].resources.threads
    resources:
        **callers(),
        mem_mb=growing(
            lambda w: demands.rollout_megabytes(STUDY) + STUDY.external[w.model].resources.mem_mb
        ),
        gpu=lambda w: STUDY.external[w.model].resources.gpu,
        runtime=growing(rollout_minutes),
    params:
        **job("roll_out_external", rollout_settings, entry=external_entry),
    shell:
        SCRIPT


rule collect_episodes:
    """Gather a grid's episodes into one CSV file, and name each failure."""
    input:
        recordings=lambda w: recordings_of(w.model, w.seed, w.grid),
    output:
        **stores(episodes=f"{OUT}/episodes/{{model}}/seed{{seed}}/{{grid}}.csv"),
    log:
        f"{OUT}/logs/collect_episodes/{{model}}/seed{{seed}}/{{grid}}.log",
    benchmark:
        f"{OUT}/timings/collect_episodes/{{model}}/seed{{seed}}/{{grid}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **job(
            "collect_episodes", lambda w: arguments.collection(STUDY, w.model, int(w.seed), w.grid)
        ),
    shell:
        SCRIPT
