rule embed_task:
    """Compute the CLIP embedding of the task's instruction."""
    input:
        reads("embed_task"),
    output:
        **writes("embed_task"),
    log:
        GRAPH.log("embed_task"),
    benchmark:
        GRAPH.timing("embed_task")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(3000),
        runtime=growing(10),
    params:
        launch=launcher("embed_task"),
    shell:
        SCRIPT


rule fetch_backbone:
    """Download a pretrained timm model."""
    input:
        reads("fetch_backbone"),
    output:
        **writes("fetch_backbone"),
    log:
        GRAPH.log("fetch_backbone"),
    benchmark:
        GRAPH.timing("fetch_backbone")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("fetch_backbone"),
    shell:
        SCRIPT


rule train_policy:
    """Train one model with one seed. An interrupted run resumes."""
    input:
        reads("train_policy"),
    output:
        **writes("train_policy"),
    log:
        GRAPH.log("train_policy"),
    benchmark:
        GRAPH.timing("train_policy")
    wildcard_constraints:
        model=paths.one_of(TRAINED),
    priority: 1
    conda:
        ENVIRONMENT
    threads: lambda w: STUDY.resolved(w.model).training.threads
    resources:
        mem_mb=growing(lambda w: demands.training_megabytes(STUDY, w.model)),
        gpu=lambda w: demands.training_gpus(STUDY, w.model),
        runtime=growing(lambda w: demands.training_minutes(STUDY, w.model)),
    params:
        launch=launcher("train_policy"),
    shell:
        SCRIPT


rule export_policy:
    """Write a checkpoint as an ONNX graph."""
    input:
        reads("export_policy"),
    output:
        **writes("export_policy"),
    log:
        GRAPH.log("export_policy"),
    benchmark:
        GRAPH.timing("export_policy")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("export_policy"),
    shell:
        SCRIPT
