rule record_demos:
    """Run the scripted expert, and keep the trajectories that succeed."""
    input:
        reads("record_demos"),
    output:
        **writes("record_demos"),
    log:
        GRAPH.log("record_demos"),
    benchmark:
        GRAPH.timing("record_demos")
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
        GRAPH.log("import_demos"),
    benchmark:
        GRAPH.timing("import_demos")
    wildcard_constraints:
        dataset=paths.one_of(name for name, dataset in STUDY.datasets.items() if dataset.file),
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
        GRAPH.log("render_cache"),
    benchmark:
        GRAPH.timing("render_cache")
    conda:
        ENVIRONMENT
    threads: lambda w: demands.cache_threads(STUDY, w.dataset, w.split)
    resources:
        mem_mb=growing(1500),
        runtime=growing(lambda w: demands.cache_minutes(STUDY, w.dataset)),
    params:
        launch=launcher("render_cache"),
    shell:
        SCRIPT


rule export_dataset:
    """Write a data set for another trainer, as LeRobot's or as LIBERO's."""
    input:
        reads("export_dataset"),
    output:
        **writes("export_dataset"),
    log:
        GRAPH.log("export_dataset"),
    benchmark:
        GRAPH.timing("export_dataset")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(lambda w: demands.export_minutes(STUDY, w.dataset)),
    params:
        launch=launcher("export_dataset"),
    shell:
        SCRIPT
