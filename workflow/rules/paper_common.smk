# The report's plan, and the records that it reads.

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
