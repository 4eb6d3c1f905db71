rule embed_task:
    """Compute the CLIP embedding of the task's instruction."""
    input:
        **reads(source=f"{OUT}/scenes/task.xml"),
    output:
        **stores(embedding=f"{OUT}/scenes/task.safetensors"),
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
        **job("embed_task"),
    shell:
        SCRIPT


rule fetch_backbone:
    """Download a pretrained timm model."""
    output:
        **stores(backbone=f"{OUT}/backbones/{{backbone}}.safetensors"),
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
        **job("fetch_backbone", lambda w: dict(name=w.backbone, resolution=STUDY.render.resolution)),
    shell:
        SCRIPT


rule train_policy:
    """Train one model with one seed. An interrupted run resumes."""
    input:
        unpack(training_inputs),
    output:
        **stores(weights=f"{OUT}/policies/{{model}}/seed{{seed}}/weights.safetensors"),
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
        **job("train_policy", lambda w: arguments.training(STUDY, w.model, int(w.seed))),
    shell:
        SCRIPT


rule export_policy:
    """Write a checkpoint as an ONNX graph."""
    input:
        unpack(export_inputs),
    output:
        **stores(policy=f"{OUT}/policies/{{model}}/seed{{seed}}/policy.onnx"),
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
        **job("export_policy", lambda w: arguments.export(STUDY, w.model)),
    shell:
        SCRIPT
