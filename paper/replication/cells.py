"""The text of a rate or a difference in the report's tables."""

import pandas as pd

from replication.records import rate_and_ends
from viewshift.report.sheet import percent
from viewshift.report.statistics import Interval, Paired

NOT_RUN = "not run"


def with_interval(share: float, interval: Interval) -> str:
    """Return a share and its interval, in percent."""
    return "{} ({}–{})".format(*(percent(value)[:-1] for value in (share, *interval)))


def rate(records: pd.DataFrame, measure: str) -> str:
    """Return the episodes' rate with its interval."""
    if records.empty:
        return NOT_RUN
    share, low, high = rate_and_ends(records, measure)
    return with_interval(share, (low, high))


def change(found: Paired | None) -> str:
    """Return a difference and its interval, in points."""
    if not found:
        return NOT_RUN
    points = (f"{100 * share:+z.0f}" for share in (found.difference, *found.interval))
    return "{} ({} to {})".format(*points).replace("-", "−").replace("+0", "0")
