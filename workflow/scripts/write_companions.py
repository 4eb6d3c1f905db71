"""Write the companions of a main table."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.report import companion_tables
from viewshift.report.comparison import Comparison
from viewshift.report.settings import Subject


def main(
    intervals: Path, pairs: Path, failures: Path, episodes: Many[Path], subject: Subject
) -> None:
    comparison = Comparison(subject, episodes)
    companion_tables.intervals(comparison).write(intervals)
    companion_tables.pairs(comparison).write(pairs)
    companion_tables.failures(comparison).write(failures)
