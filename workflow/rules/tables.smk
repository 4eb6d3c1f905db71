rule write_table:
    """Write a table in the paper's shape."""
    input:
        episodes=lambda w: episodes_of(w.table),
    output:
        **stores(tex=f"{OUT}/tables/{{table}}.tex"),
        _csv=f"{OUT}/tables/{{table}}.csv",
        _html=report(
            f"{OUT}/tables/{{table}}.html",
            category="Tables",
            labels={"table": "{table}", "part": "main"},
        ),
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
        **job(
            "write_table", lambda w: dict(subject=arguments.subject(STUDY, w.table, caption=True))
        ),
    shell:
        SCRIPT


rule write_companions:
    """Write a table's intervals, paired comparisons and failure modes."""
    input:
        episodes=lambda w: episodes_of(w.table),
    output:
        **companion_outputs(),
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
        **job(
            "write_companions",
            lambda w: dict(subject=arguments.subject(STUDY, w.table, caption=False)),
        ),
    shell:
        SCRIPT
