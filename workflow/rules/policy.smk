rule embed_task:
    """Compute the CLIP embedding of the task's instruction."""
    input:
        reads("embed_task"),
    output:
        **writes("embed_task"),
    log:
        f"{OUT}/logs/embed_task.log",
    benchmark:
        f"{OUT}/timings/embed_task.tsv"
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
        f"{OUT}/logs/fetch_backbone/{{backbone}}.log",
    benchmark:
        f"{OUT}/timings/fetch_backbone/{{backbone}}.tsv"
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
        f"{OUT}/logs/train_policy/{{model}}/seed{{seed}}.log",
    benchmark:
        f"{OUT}/timings/train_policy/{{model}}/seed{{seed}}.tsv"
    wildcard_constraints:
        model=one_of(TRAINED),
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
        f"{OUT}/logs/export_policy/{{model}}/seed{{seed}}.log",
    benchmark:
        f"{OUT}/timings/export_policy/{{model}}/seed{{seed}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("export_policy"),
    shell:
        SCRIPT
