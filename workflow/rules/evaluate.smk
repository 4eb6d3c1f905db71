rule roll_out:
    """Run the episodes of one camera cell, or of a whole grid for a blind model."""
    input:
        reads("roll_out"),
    output:
        **writes("roll_out"),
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
        launch=launcher("roll_out"),
    shell:
        SCRIPT


rule roll_out_external:
    """Run a policy of the user's on some cells. A cluster does not group these: each may need a GPU."""
    input:
        reads("roll_out_external"),
    output:
        **writes("roll_out_external"),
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
        launch=launcher("roll_out_external"),
    shell:
        SCRIPT


rule collect_episodes:
    """Gather a grid's episodes into one CSV file, and name each failure."""
    input:
        reads("collect_episodes"),
    output:
        **writes("collect_episodes"),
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
        launch=launcher("collect_episodes"),
    shell:
        SCRIPT
