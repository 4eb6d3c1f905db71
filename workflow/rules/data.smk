rule record_demos:
    """Run the scripted expert, and keep the trajectories that succeed."""
    input:
        **reads(physics=scene_of("{layout}", "physics")),
    output:
        **stores(demos=demos_of("{layout}", "{split}", "{demos}")),
    log:
        f"{OUT}/logs/record_demos/{{layout}}/{{split}}/{{demos}}.log",
    benchmark:
        f"{OUT}/timings/record_demos/{{layout}}/{{split}}/{{demos}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(lambda w: demands.demos_minutes(int(w.demos))),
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


rule import_demos:
    """Read the states and fixtures of a data set's LIBERO file."""
    input:
        **reads(physics=scene_of("{layout}", "physics")),
    output:
        **stores(demos=f"{OUT}/demos/{{layout}}/{{dataset}}/{{split}}.h5"),
    log:
        f"{OUT}/logs/import_demos/{{layout}}/{{dataset}}/{{split}}.log",
    benchmark:
        f"{OUT}/timings/import_demos/{{layout}}/{{dataset}}/{{split}}.tsv"
    wildcard_constraints:
        dataset=one_of(name for name, dataset in STUDY.datasets.items() if dataset.file),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **job(
            "import_demos",
            lambda w: arguments.demo_file(STUDY, w.dataset, w.split),
            file=lambda w: STUDY.datasets[w.dataset].file,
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
        mem_mb=growing(1500),
        runtime=growing(lambda w: demands.cache_minutes(STUDY, w.dataset)),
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
