rule fetch_assets:
    """Fill the user's cache with LIBERO's meshes and textures."""
    output:
        receipt=f"{OUT}/scenes/assets.json",
    log:
        f"{OUT}/logs/fetch_assets.log",
    benchmark:
        f"{OUT}/timings/fetch_assets.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    params:
        **job("fetch_assets", folder=STUDY.assets.folder),
    shell:
        SCRIPT


rule compile_task:
    """Let LIBERO build the scene."""
    input:
        _receipt=rules.fetch_assets.output.receipt,
    output:
        **stores(source=f"{SCENES}task.xml"),
    log:
        f"{OUT}/logs/compile_task/{{task}}scene.log",
    benchmark:
        f"{OUT}/timings/compile_task/{{task}}scene.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(3000),
        runtime=growing(10),
    params:
        **job("compile_task", task_settings, folder=STUDY.assets.folder),
    shell:
        SCRIPT


rule build_physics:
    """Compile a layout's model for stepping."""
    input:
        **reads(source=rules.compile_task.output.source),
    output:
        **stores(physics=f"{SCENES}{{layout}}/physics.mjb"),
    log:
        f"{OUT}/logs/build_physics/{{task}}{{layout}}.log",
    benchmark:
        f"{OUT}/timings/build_physics/{{task}}{{layout}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **job(
            "build_physics",
            lambda w: dict(clutter=not STUDY.layouts[w.layout].scatter),
            folder=STUDY.assets.folder,
        ),
    shell:
        SCRIPT


rule build_visuals:
    """Compile a layout's model for rendering, at stock or reduced detail."""
    input:
        **reads(source=rules.compile_task.output.source),
    output:
        **stores(visuals=f"{SCENES}{{layout}}/{{detail}}.mjb"),
    log:
        f"{OUT}/logs/build_visuals/{{task}}{{layout}}/{{detail}}.log",
    benchmark:
        f"{OUT}/timings/build_visuals/{{task}}{{layout}}/{{detail}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **job("build_visuals", visual_settings, folder=STUDY.assets.folder),
    shell:
        SCRIPT


rule list_poses:
    """Write a grid's camera poses for people to read. No job depends on this file."""
    output:
        poses=f"{OUT}/poses/{{grid}}.csv",
    log:
        f"{OUT}/logs/list_poses/{{grid}}.log",
    benchmark:
        f"{OUT}/timings/list_poses/{{grid}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **job("list_poses", lambda w: dict(grid=STUDY.grids[w.grid].plain())),
    shell:
        SCRIPT
