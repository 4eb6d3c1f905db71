"""Write the report's numbers, tables and plots, and typeset it."""

import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd

from replication import gap, heads, suites, tables
from replication.claims import decide, doubted, verdict, with_retests
from replication.numbers import macros, numbers
from replication.records import published_rates, read_study
from replication.settings import Claim, Run
from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import Many
from viewshift.common.store import read_manifest, replacing
from viewshift.report import style
from viewshift.report.comparison import Comparison
from viewshift.report.plots import DRAW
from viewshift.report.settings import Style, Subject
from viewshift.report.sheet import percent


def main(
    pdf: Path,
    tex: Path,
    folder: Path,
    pictures: Many[Path],
    episodes: Many[Path],
    variant_episodes: list[Path],
    suite_episodes: list[Path],
    published: tuple[Path, Path],
    plan: list[Run],
    claims: list[Claim],
    labels: dict[str, str],
    layouts: list[tuple[str, str]],
    figures: list[tuple[Subject, str]],
    look: Style,
) -> None:
    records, suite_records = read_study([*episodes, *variant_episodes]), read_study(suite_episodes)
    rotation, translation = map(pd.read_csv, published)
    decided = [decide(claim, records) for claim in claims]
    verdicts = [verdict(*each) for each in decided]
    doubts = sum(doubted(*each) for each in decided)
    theirs = published_rates(rotation, translation)
    closest = gap.closest(records, theirs)
    decided = with_retests(decided, gap.under(records, closest), closest.title.lower())
    values = numbers(records, plan, verdicts, read_manifest(episodes[0]))
    values |= gap.numbers(records, theirs) | heads.numbers(records) | suites.numbers(suite_records)
    values |= tables.named_results(decided) | {"claims/doubted": doubts}
    values |= {f"published/{grid}": percent(rate) for grid, rate in theirs.items()}
    sheets = [
        tables.rotation(records, rotation),
        tables.translation(records, translation),
        tables.overview(records, dict(layouts), labels, "fixed"),
        tables.overview(records, dict(layouts), labels, "scattered"),
        tables.failures(records, labels),
        gap.table(records),
        heads.table(records),
        suites.table(suite_records),
    ]
    texts = {sheet.label: sheet.latex() for sheet in sheets}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, text in (
        texts | {"numbers": macros(values), "claims": tables.claims(decided)}
    ).items():
        (folder / f"{name}.tex").write_text(text, encoding="utf-8")
    style.use(look)
    for subject, plot in figures:
        rows, grids = subject.table.rows, subject.table.grid
        files = [file for file in episodes if file.parts[-3] in rows and file.stem in grids]
        style.save(DRAW[plot](Comparison(subject, files)), folder / f"{subject.name}-{plot}.pdf")
    _typeset(pdf, tex, folder, pictures[0].parent)


def _typeset(pdf: Path, tex: Path, folder: Path, figures: Path) -> None:
    command = ["latexmk", "-pdf", "-interaction=nonstopmode", "-halt-on-error"]
    search = os.environ | {"TEXINPUTS": f"{folder}:{figures}:"}
    done = subprocess.run([*command, f"-outdir={folder}", tex], env=search, capture_output=True)
    if done.returncode:
        raise ViewshiftError(f"LaTeX failed:\n{done.stdout[-2000:].decode(errors='replace')}")
    with replacing(pdf) as scratch:
        shutil.copyfile(folder / pdf.name, scratch)
