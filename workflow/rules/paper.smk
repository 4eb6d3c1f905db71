# Our replication report. Only a checkout has paper/, so only its Snakefile includes this.

import shutil
from functools import cache

from viewshift.paper.settings import read_claims, read_plan
from viewshift.study.measured import changed_sections

PLAN = read_plan(PROJECT / "paper" / "plan.yaml")
RUN = "{model}/seed{seed}/{grid}"
REPORT_PLOTS = ("rot", "polar"), ("rot_robust", "theta")


def planned(pattern):
    return [pattern.format(model=model, seed=seed, grid=grid) for model, seed, grid in PLAN]


def report_records(wildcards):
    """Return the user's own records, which must all be made, or those that are committed."""
    if not shutil.which("latexmk"):
        sys.exit("The report needs LaTeX: apt-get install latexmk texlive-latex-recommended")
    if STUDY.paper_from == "results":
        return planned(f"{OUT}/episodes/{RUN}.csv")
    return [path for path in planned(f"paper/data/episodes/{RUN}.csv") if Path(path).exists()]


def report_settings(wildcards):
    models = list(dict.fromkeys(model for model, _, _ in PLAN))
    return dict(
        plan=PLAN,
        claims=read_claims(PROJECT / "paper" / "claims.yaml"),
        labels={model: STUDY.models[model].label or model for model in models},
        layouts=[(model, STUDY.resolved(model).layout) for model in models],
        figures=[(arguments.subject(STUDY, name, False), plot) for name, plot in REPORT_PLOTS],
        look=STUDY.style,
    )


@cache
def require_default_preset():
    if changed := changed_sections(STUDY, load_configfile(PROJECT / "config" / "config.yaml")):
        sys.exit(f"paper/data holds runs of the default preset, and this one changes {changed}.")


def measured_episodes(wildcards):
    require_default_preset()
    return reads(episodes=f"{OUT}/episodes/{RUN.format(**wildcards)}.csv")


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
