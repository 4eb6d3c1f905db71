"""A table of plain text, written as booktabs LaTeX and as HTML."""

import html
import math
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from viewshift.common.store import replacing
from viewshift.report.latex import Bold, latex_table

_HTML_STYLE = (
    "body{font-family:sans-serif;max-width:60em;margin:1em}"
    "table{border-collapse:collapse;white-space:nowrap;font-size:90%}"
    "td,th{padding:.25em .7em;text-align:right}td:first-child,th:first-child{text-align:left}"
    "tbody{border-top:1px solid}table{border-block:2px solid}"
)


def percent(rate: float) -> str:
    """Return a rate as a whole percentage, halves rounded up."""
    return f"{math.floor(100 * rate + 0.5)}%"


@dataclass(frozen=True)
class Sheet:
    """`blocks` of rows, with a rule between them. `data` holds the numbers, for the CSV file."""

    label: str
    caption: str
    header: list[str]
    blocks: list[list[list[str]]]
    data: pd.DataFrame
    text_columns: int = 1

    def latex(self) -> str:
        """Return the table as LaTeX that needs only the booktabs package."""
        return latex_table(self.label, self.caption, self.header, self.blocks, self.text_columns)

    def text(self) -> str:
        """Return the table for a terminal, with its caption below."""
        rows = [row for block in filter(None, self.blocks) for row in (*block, SEPARATING_LINE)]
        sides = ["left" if n < self.text_columns else "right" for n in range(len(self.header))]
        header = [textwrap.fill(title, 24) for title in self.header]
        table = tabulate(rows[:-1], header, disable_numparse=True, colalign=sides)
        return f"{table}\n\n{textwrap.fill(self.caption, 100)}"

    def html(self) -> str:
        """Return a page that holds the table."""
        body = "".join(
            f"<tbody>{''.join(_html_row(row, 'td') for row in block)}</tbody>"
            for block in filter(None, self.blocks)
        )
        return (
            f'<!doctype html><meta charset="utf-8"><title>{self.label}</title>'
            f"<style>{_HTML_STYLE}</style><p>{html.escape(self.caption)}</p>"
            f"<table><thead>{_html_row(self.header, 'th')}</thead>{body}</table>\n"
        )

    def write(self, tex: Path) -> None:
        """Write `tex`, and beside it the same table as `.html` and its numbers as `.csv`."""
        numbers = self.data.to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for suffix, text in (".tex", self.latex()), (".html", self.html()), (".csv", numbers):
            with replacing(tex.with_suffix(suffix)) as scratch:
                scratch.write_text(text, encoding="utf-8")


def _html_row(cells: list[str], tag: str) -> str:
    texts = (f"<b>{html.escape(c)}</b>" if isinstance(c, Bold) else html.escape(c) for c in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
