rule record_demos:
    """Run the scripted expert, and keep the trajectories that succeed."""
    input:
        reads("record_demos"),
    output:
        **writes("record_demos"),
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
        launch=launcher("record_demos"),
    shell:
        SCRIPT


rule import_demos:
    """Read the states and fixtures of a data set's LIBERO file."""
    input:
        reads("import_demos"),
    output:
        **writes("import_demos"),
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
        launch=launcher("import_demos"),
    shell:
        SCRIPT


rule render_cache:
    """Render demos from a data set's cameras."""
    input:
        reads("render_cache"),
    output:
        **writes("render_cache"),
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
        launch=launcher("render_cache"),
    shell:
        SCRIPT
