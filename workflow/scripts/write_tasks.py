"""Write a table's breakdown by task."""

from pathlib import Path

from viewshift.common.settings import Many
from viewshift.report.comparison import Comparison
from viewshift.report.settings import Subject
from viewshift.report.task_tables import tasks_table


def main(tasks: Path, episodes: Many[Path], subject: Subject) -> None:
    tasks_table(Comparison(subject, episodes)).write(tasks)
