# Our replication report. Only a checkout has paper/, so only its Snakefile includes this.


include: "paper_common.smk"


rule records:
    """Run the whole measured study, and put each file under paper/data as it is finished."""
    input:
        planned(f"{OUT}/kept/{RUN}.json"),


rule keep_records:
    """Copy one episodes file to paper/data. No rule may own the copy, or the report would remake it."""
    input:
        unpack(measured_episodes),
    output:
        receipt=f"{OUT}/kept/{RUN}.json",
    log:
        f"{OUT}/logs/keep_records/{RUN}.log",
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **job("keep_records", kept=lambda w: f"paper/data/episodes/{RUN.format(**w)}.csv"),
    shell:
        SCRIPT


rule write_report:
    """Test the claims, and write the report's numbers, tables and plots."""
    input:
        episodes=report_records,
        published=expand("paper/data/published-{grid}.csv", grid=["rotation", "translation"]),
    output:
        folder=directory(f"{OUT}/paper/parts"),
    log:
        f"{OUT}/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **job("write_report", report_settings),
    shell:
        SCRIPT


rule typeset_report:
    input:
        tex="paper/paper.tex",
        parts=rules.write_report.output.folder,
        picture=f"{OUT}/figures/distribution_overview.pdf",
    output:
        "paper/paper.pdf",
    log:
        f"{OUT}/logs/typeset_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        folder=lambda wildcards, input: Path(input.parts).parent,
        search=lambda wildcards, input: f"{input.parts}:{Path(input.picture).parent}:",
    shell:
        "TEXINPUTS={params.search:q} latexmk -g -pdf -interaction=nonstopmode -halt-on-error"
        " -outdir={params.folder:q} {input.tex:q} > {log:q} 2>&1"
        " && cp {params.folder:q}/paper.pdf {output:q}"
