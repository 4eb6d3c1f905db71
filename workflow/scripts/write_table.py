"""Write a main table, and a manifest that traces it to its records."""

from pathlib import Path

from viewshift.common.formats import TABLE
from viewshift.common.settings import Many
from viewshift.common.store import Json
from viewshift.report.comparison import Comparison
from viewshift.report.main_tables import main_table
from viewshift.report.settings import Subject


def main(tex: Path, episodes: Many[Path], subject: Subject, provenance: Json) -> None:
    comparison = Comparison(subject, episodes)
    main_table(comparison).write(tex)
    renderers = {name for m in comparison.manifests.values() for name in m["about"]["renderers"]}
    TABLE.seal(tex, {"renderers": sorted(renderers)}, provenance)
