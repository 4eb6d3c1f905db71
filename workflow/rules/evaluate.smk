rule roll_out:
    """Run the episodes of one camera cell, or of a whole grid for a blind model."""
    input:
        unpack(rollout_inputs),
    output:
        recording=f"{OUT}/rollouts/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.npz",
    log:
        f"{OUT}/logs/roll_out/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.log",
    benchmark:
        f"{OUT}/timings/roll_out/{{model}}/seed{{seed}}/{{grid}}/{{cell}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        **job("roll_out", lambda w: arguments.rollout(STUDY, w.model, w.grid, w.cell)),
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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000),
        runtime=10,
    params:
        **job(
            "collect_episodes", lambda w: arguments.collection(STUDY, w.model, int(w.seed), w.grid)
        ),
    shell:
        SCRIPT
