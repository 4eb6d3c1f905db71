"""Set a table as booktabs LaTeX that fits a page of one or two columns."""

import math
import re

from pylatexenc.latexencode import unicode_to_latex

# In points, for \footnotesize in a 10 pt document. Digits and small letters average this width.
_LETTER, _BETWEEN_COLUMNS, _NARROWEST = 4.5, 8, 40
_COLUMN, _PAGE, _MOST_LINES, _CAPTION_LETTERS = 228, 460, 56, 40


class Bold(str):
    """Text to be set in bold."""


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


def latex_table(
    label: str, caption: str, header: list[str], blocks: list[list[list[str]]], text_columns: int
) -> str:
    """Return floats that need only booktabs.

    A table that is wider than one of two columns spans both. Beyond that its longest cells wrap,
    and a table that is longer than a page goes on in further floats.
    """
    rows = [row for block in blocks for row in block]
    widths = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]
    room = _PAGE - _BETWEEN_COLUMNS * len(widths)
    fitting = (
        cap for cap in range(_PAGE, _NARROWEST, -1) if sum(min(w, cap) for w in widths) <= room
    )
    cap = next(fitting, _NARROWEST)
    kind = "table" if sum(widths) + _BETWEEN_COLUMNS * len(widths) <= _COLUMN else "table*"

    def set_row(cells: list[str]) -> str:
        return (
            " & ".join(_cell(text, cap, n < text_columns) for n, text in enumerate(cells)) + r" \\"
        )

    def height(cells: list[str]) -> int:
        return math.ceil(max(map(_width, cells)) / cap) + (max(map(_width, cells)) > cap)

    pages: list[list[str]] = [[]]
    used = height(header) + len(caption) // (_CAPTION_LETTERS * (1 + (kind == "table*")))
    for block in filter(None, blocks):
        for number, row in enumerate(block):
            if used + height(row) > _MOST_LINES and pages[-1]:
                pages.append([])
                used = height(header)
            ruled = number == 0 or not pages[-1]
            pages[-1] += [r"\midrule"] * ruled + [set_row(row)]
            used += height(row) + ruled
    titles = [rf"\caption{{{latex_text(caption)}}}", rf"\label{{tab:{label}}}"]
    lines = []
    for body in pages:
        lines += [
            rf"\begin{{{kind}}}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{6pt}",
            *titles,
            rf"\begin{{tabular}}{{{'l' * text_columns + 'r' * (len(header) - text_columns)}}}",
            r"\toprule",
            set_row(header),
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\end{{{kind}}}",
        ]
        titles = [r"\addtocounter{table}{-1}\caption[]{Continued.}"]
    return "\n".join(lines) + "\n"


def _width(text: str) -> float:
    wide = sum(letter.isupper() or letter in "%mw" or not letter.isascii() for letter in text)
    return _LETTER * (len(text) + 0.5 * wide) * (1.15 if isinstance(text, Bold) else 1)


def _cell(text: str, cap: int, left: bool) -> str:
    if _width(text) <= cap:
        return latex_text(text)
    # A long name with no spaces may break at its underscores.
    words = latex_text(text).replace(r"\_", r"\_\allowbreak{}")
    return (
        rf"\parbox[t]{{{cap}pt}}{{\ragged{'right' if left else 'left'}\hspace{{0pt}}{words}\strut}}"
    )
