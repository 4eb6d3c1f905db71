rule record_demos:
    """Run the scripted expert, and keep the trajectories that succeed."""
    input:
        **reads(physics=rules.build_physics.output.physics),
    output:
        **stores(demos=demos_of("{layout}", "{split}", "{demos}")),
    log:
        f"{OUT}/logs/record_demos/{{layout}}/{{split}}/{{demos}}.log",
    benchmark:
        f"{OUT}/timings/record_demos/{{layout}}/{{split}}/{{demos}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000),
        runtime=60,
    params:
        **job(
            "record_demos",
            lambda w: dict(
                layout=STUDY.layouts[w.layout],
                expert=STUDY.expert,
                split=w.split,
                count=w.demos,
            ),
        ),
    shell:
        SCRIPT


rule render_cache:
    """Render demos from a data set's cameras."""
    input:
        unpack(cache_inputs),
    output:
        **stores(cache=f"{OUT}/caches/{{layout}}/{{dataset}}/{{split}}.h5"),
    log:
        f"{OUT}/logs/render_cache/{{layout}}/{{dataset}}/{{split}}.log",
    benchmark:
        f"{OUT}/timings/render_cache/{{layout}}/{{dataset}}/{{split}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1500),
        runtime=120,
    params:
        **job(
            "render_cache",
            lambda w: dict(
                poses=arguments.dataset_poses(STUDY, w.dataset),
                views=STUDY.datasets[w.dataset].views,
                frames=STUDY.frames,
                render=STUDY.render,
            ),
        ),
    shell:
        SCRIPT
