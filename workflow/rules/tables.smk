rule write_table:
    """Write a table in the paper's shape."""
    input:
        reads("write_table"),
    output:
        **writes("write_table", "Tables", table="{table}"),
    log:
        f"{OUT}/logs/write_table/{{table}}.log",
    benchmark:
        f"{OUT}/timings/write_table/{{table}}.tsv"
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
        f"{OUT}/logs/write_companions/{{table}}.log",
    benchmark:
        f"{OUT}/timings/write_companions/{{table}}.tsv"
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
