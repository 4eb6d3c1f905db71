"""A table of plain text, written as booktabs LaTeX and as HTML."""

import html
import math
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from viewshift.common.store import replacing

_HTML_STYLE = (
    "body{font-family:sans-serif;max-width:60em;margin:1em}"
    "table{border-collapse:collapse;white-space:nowrap;font-size:90%}"
    "td,th{padding:.25em .7em;text-align:right}td:first-child,th:first-child{text-align:left}"
    "tbody{border-top:1px solid}table{border-block:2px solid}"
)


class Bold(str):
    """Text to be set in bold."""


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
        """Return a `table` float that needs only the booktabs package."""
        columns = "l" * self.text_columns + "r" * (len(self.header) - self.text_columns)
        body = [_latex_row(self.header)]
        for block in filter(None, self.blocks):
            body += [r"\midrule", *map(_latex_row, block)]
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{6pt}",
            rf"\caption{{{latex_text(' '.join(self.caption.split()))}}}",
            rf"\label{{tab:{self.label}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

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


def latex_text(text: str) -> str:
    """Return LaTeX that prints `text` as it is."""
    opened = re.sub(r'(?<!\S)"(?=\S)', "“", " ".join(text.split()))
    escaped = str(unicode_to_latex(opened, unknown_char_warning=False))
    # LaTeX's default fonts have a dash in place of |, and join these pairs into other signs.
    escaped = re.sub(r"(?<=-)(?=-)|(?<=[!?`])(?=`)", "{}", escaped).replace("|", r"{\textbar}")
    if isinstance(text, Bold):
        return rf"\textbf{{{escaped}}}"
    # After a row's end or a rule, LaTeX would take these for the start of an argument.
    return f"{{}}{escaped}" if escaped.startswith(("[", "*", "(")) else escaped


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(latex_text, cells)) + r" \\"


def _html_row(cells: list[str], tag: str) -> str:
    texts = (f"<b>{html.escape(c)}</b>" if isinstance(c, Bold) else html.escape(c) for c in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
