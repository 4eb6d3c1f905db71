"""Write a main table, and a manifest that traces it to its records."""

from pathlib import Path

from viewshift.common.formats import TABLE
from viewshift.common.job import run
from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.report.comparison import Comparison
from viewshift.report.main_tables import main_table
from viewshift.report.settings import Subject


def main(tex: Path, episodes: Many[Path], subject: Subject, provenance: Json) -> None:
    comparison = Comparison(subject, episodes)
    main_table(comparison).write(tex)
    records = {f"{model}/seed{seed}": m for (model, seed), m in comparison.manifests.items()}
    TABLE.seal(tex, {"episodes": records}, provenance)


if __name__ == "__main__":
    run(main)
