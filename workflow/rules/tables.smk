rule write_table:
    """Write a table in the paper's shape."""
    input:
        reads("write_table"),
    output:
        **writes("write_table", "Tables", table="{table}"),
    log:
        GRAPH.log("write_table"),
    benchmark:
        GRAPH.timing("write_table")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("write_table"),
    shell:
        SCRIPT


rule write_companions:
    """Write a table's intervals, paired comparisons and failure modes."""
    input:
        reads("write_companions"),
    output:
        **writes("write_companions", "Tables", table="{table}"),
    log:
        GRAPH.log("write_companions"),
    benchmark:
        GRAPH.timing("write_companions")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("write_companions"),
    shell:
        SCRIPT


rule write_tasks:
    """Write a table's successes on each task."""
    input:
        reads("write_tasks"),
    output:
        **writes("write_tasks", "Tables", table="{table}"),
    log:
        GRAPH.log("write_tasks"),
    benchmark:
        GRAPH.timing("write_tasks")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("write_tasks"),
    shell:
        SCRIPT
