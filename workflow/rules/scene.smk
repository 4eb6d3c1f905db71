rule fetch_assets:
    """Fill the user's cache with LIBERO's meshes and textures."""
    input:
        reads("fetch_assets"),
    output:
        **writes("fetch_assets"),
    log:
        GRAPH.log("fetch_assets"),
    benchmark:
        GRAPH.timing("fetch_assets")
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
        GRAPH.log("compile_task"),
    benchmark:
        GRAPH.timing("compile_task")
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


rule add_groceries:
    """Give a task of libero_object all ten groceries, for a layout with `shuffle`."""
    input:
        reads("add_groceries"),
    output:
        **writes("add_groceries"),
    log:
        GRAPH.log("add_groceries"),
    benchmark:
        GRAPH.timing("add_groceries")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("add_groceries"),
    shell:
        SCRIPT


rule build_physics:
    """Compile a layout's model for stepping."""
    input:
        reads("build_physics"),
    output:
        **writes("build_physics"),
    log:
        GRAPH.log("build_physics"),
    benchmark:
        GRAPH.timing("build_physics")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("build_physics"),
    shell:
        SCRIPT


rule list_poses:
    """Write a grid's camera poses for people to read. No job depends on this file."""
    input:
        reads("list_poses"),
    output:
        **writes("list_poses"),
    log:
        GRAPH.log("list_poses"),
    benchmark:
        GRAPH.timing("list_poses")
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
