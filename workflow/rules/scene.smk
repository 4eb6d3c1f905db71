rule fetch_assets:
    """Fill the user's cache with LIBERO's meshes and textures."""
    input:
        reads("fetch_assets"),
    output:
        **writes("fetch_assets"),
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
        launch=launcher("fetch_assets"),
    shell:
        SCRIPT


rule compile_task:
    """Let LIBERO build the scene."""
    input:
        reads("compile_task"),
    output:
        **writes("compile_task"),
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
        launch=launcher("compile_task"),
    shell:
        SCRIPT


rule build_physics:
    """Compile a layout's model for stepping."""
    input:
        reads("build_physics"),
    output:
        **writes("build_physics"),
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
        launch=launcher("build_physics"),
    shell:
        SCRIPT


rule build_visuals:
    """Compile a layout's model for rendering, at stock or reduced detail."""
    input:
        reads("build_visuals"),
    output:
        **writes("build_visuals"),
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
        launch=launcher("build_visuals"),
    shell:
        SCRIPT


rule list_poses:
    """Write a grid's camera poses for people to read. No job depends on this file."""
    input:
        reads("list_poses"),
    output:
        **writes("list_poses"),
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
        launch=launcher("list_poses"),
    shell:
        SCRIPT
