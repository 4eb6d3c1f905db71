"""Draw one figure of a table."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.report import style
from viewshift.report.comparison import Comparison
from viewshift.report.plots import DRAW
from viewshift.report.settings import Style, Subject


def main(
    pdf: Path, png: Path, episodes: Many[Path], subject: Subject, plot: str, look: Style
) -> None:
    style.use(look)
    style.save(DRAW[plot](Comparison(subject, episodes)), pdf, png)
