rule roll_out:
    """Run the episodes of one camera cell, or of a whole grid for a blind model."""
    input:
        reads("roll_out"),
    output:
        **writes("roll_out"),
    log:
        GRAPH.log("roll_out"),
    benchmark:
        GRAPH.timing("roll_out")
    wildcard_constraints:
        model=paths.one_of(TRAINED),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(demands.rollout_megabytes(STUDY)),
        runtime=growing(lambda w: demands.rollout_minutes(STUDY, w.model, w.grid, w.task, w.cell)),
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
        GRAPH.log("roll_out_external"),
    benchmark:
        GRAPH.timing("roll_out_external")
    wildcard_constraints:
        model=paths.one_of(STUDY.external),
    conda:
        ENVIRONMENT
    threads: lambda w: STUDY.external[w.model].resources.threads
    resources:
        **callers(),
        mem_mb=growing(
            lambda w: demands.rollout_megabytes(STUDY) + STUDY.external[w.model].resources.mem_mb
        ),
        gpu=lambda w: STUDY.external[w.model].resources.gpu,
        runtime=growing(lambda w: demands.rollout_minutes(STUDY, w.model, w.grid, w.task, w.cell)),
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
        GRAPH.log("collect_episodes"),
    benchmark:
        GRAPH.timing("collect_episodes")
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
