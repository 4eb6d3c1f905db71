"""Film some of a model's failures, and list them on a page."""

import html
import re
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from viewshift.common.store import replacing


def chosen_failures(records: pd.DataFrame, most: int) -> pd.DataFrame:
    """Return up to `most` failures, spread over causes, cameras and tasks, with a `file`."""
    failed = records[~records.place]
    for columns in ["failure", "cell", "suite", "task"], ["failure", "cell"], ["failure"]:
        failed = failed.iloc[failed.groupby(columns).cumcount().argsort(kind="stable")]
    chosen = failed.head(most).sort_index()
    names = pd.Series(map(_file_name, chosen.itertuples()), chosen.index, str)
    # Two cameras may have the same name.
    repeats = names.groupby(names.str.lower()).cumcount()
    return chosen.assign(
        file=[f"{a}{f'-{n + 1}' * bool(n)}.mp4" for a, n in zip(names, repeats, strict=True)]
    )


def _file_name(row: pd.Series) -> str:
    camera = re.sub(r"[^\w.+-]+", "_", row.camera_name).strip("_.-")[:50] or "camera"
    return f"{camera}-{row.failure}-{row.suite}_{row.task}-episode{row.episode}"


def write_page(path: Path, folder: Path, records: pd.DataFrame, chosen: pd.DataFrame) -> None:
    """Write a page that plays the films in `folder`."""
    lead = (
        f"{(~records.place).sum()} of {len(records)} episodes failed, and {len(chosen)} are shown."
    )
    parts = [f"<p>{lead} Circles are the policy's targets. The wrist camera is on the right.</p>"]
    for row in chosen.itertuples():
        title = f"{row.camera_name}: {row.failure.replace('_', ' ')}. {row.task_id.instruction}"
        source = quote(f"{folder.name}/{row.file}")
        parts.append(f'<p>{html.escape(title)}</p><video controls muted src="{source}"></video>')
    with replacing(path) as scratch:
        scratch.write_text(
            "\n".join(['<!doctype html><meta charset="utf-8">', *parts, ""]), "utf-8"
        )
