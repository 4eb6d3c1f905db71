"""The rows of a CSV file of poses, as people save or type it. What is in doubt is refused."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from viewshift.geometry.conventions import AXES
from viewshift.geometry.pose import COLUMNS, PLACEMENT, Pose
from viewshift.geometry.written import WORDS

PARAMETERS = *COLUMNS, *PLACEMENT
NAMES = "name", "label", "camera", "cam", "camera_name"
"""The labels that tables and films show."""
LABELS = (
    *("cell", "name", "label", "id", "index", "no", "number", "serial", "camera", "cam"),
    *("comment", "comments", "date", "description", "note", "notes", "remark", "remarks"),
)
Rows = list[tuple[str, dict[str, Any]]]
"""Each pose's values, after where in the file they stand."""

_TELLING = {*PARAMETERS, *WORDS} - {"width", "height", "frame", "matrix"}
"""The keys that show a line to be the header. A title may well have the others."""
_NUMBER = r"[-+]?[\d.]*\d\.?(?:e[-+]?\d+)?"
_UNITS = {"deg": r"°|º|deg|degrees?", "m": "m"}
_QUANTITY = re.compile(
    rf"[\s\[(~≈±]*(?:{_NUMBER}\s*(?:[°º%']|deg\w*|rad\w*|[cm]?m|in|px|pi|π)?[\s\])./;x*]*)++",
    re.IGNORECASE,
)
_SPREADSHEET_ERROR = re.compile(r"\s*#(N/A|[A-Z/0]+[!?]|#{2,}[;,\t|])")
_SETTING = re.compile(rf".+\.(ya?ml|json|xml|np[yz])|{'|'.join(AXES)}|base|fisheye", re.IGNORECASE)
"""Words that were meant to change the camera, whatever their column is called."""
_STEMS = {key.split("_")[0] for key in Pose.moves()} | {"fov", "fovy", "yaw", "pitch", "quat"}


def is_label(key: str) -> bool:
    """Return whether a column or key only names or describes its pose."""
    return key in LABELS or key.endswith(("_id", "_name", "_no", "_number", "_index"))


def csv_rows(text: str) -> Rows:
    """Return the rows below the header. Titles, comments and empty rows are skipped."""
    lines = text.splitlines()
    start, delimiter, keys = _header(lines)
    if twice := [key for key in keys if key and keys.count(key) > 1]:
        raise ValueError(f'the column "{twice[0]}" appears twice')
    numbered = list(_without_comments(lines, start + 1, delimiter, keys))
    reader = csv.reader(
        (f"{line}\n" for _, line in numbered), delimiter=delimiter, skipinitialspace=True
    )
    rows, first = [], 0
    for cells in reader:
        where = f"line {numbered[first][0]}"
        if any(_has_numbers(line, delimiter) for cell in cells for line in cell.split("\n")[1:]):
            raise ValueError(f"{where} opens a quotation that takes in the next rows")
        if any(values := [_plain(cell) for cell in cells]):
            texts = zip(keys, map(str.strip, cells), strict=False)
            names = {key: text for key, text in texts if key in NAMES and text}
            rows.append((where, _row(where, keys, values) | names))
        first = reader.line_num
    return rows


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the header's index, the delimiter, and the columns' keys."""
    for index, line in enumerate(lines):
        for delimiter in sorted(";,\t|", key=line.count, reverse=True)[:1] + [" "]:
            [cells] = csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True)
            keys = [_key(cell) for cell in cells]
            if delimiter == " ":
                keys = keys[cells[:1] == ["#"] :]
            known = [key in _TELLING or re.sub(r"_\w{1,3}$", "", key) in _STEMS for key in keys]
            # A title may mention a parameter. Between spaces, only known names make a header.
            if any(known) and (
                delimiter != " " or all(k in PARAMETERS + WORDS + LABELS for k in keys)
            ):
                if line.lstrip().startswith("#") and _has_header(lines[index + 1 : index + 20]):
                    continue
                for number, above in enumerate(lines[:index], start=1):
                    if delimiter != " " and _has_numbers(above, delimiter, len(keys)):
                        raise ValueError(f"line {number} has numbers, but stands above the header")
                return index, delimiter, keys
    raise ValueError(f"it needs a header with some of {', '.join(Pose.moves() + PLACEMENT)}")


def _has_header(lines: list[str]) -> bool:
    cells = (cell for line in lines if line[:1] != "#" for cell in re.split("[;,\t|]", line))
    return any(_key(cell) in _TELLING for cell in cells)


def _without_comments(
    lines: list[str], start: int, delimiter: str, keys: list[str]
) -> Iterator[tuple[int, str]]:
    """Yield numbered lines. `#2` names a pose, and `#` before words starts a comment."""
    is_named = keys[0] not in PARAMETERS
    for number, line in enumerate(lines[start:], start + 1):
        if not line.lstrip().startswith("#") or is_named and re.match(r"\s*#\w", line):
            yield number, line
        elif _SPREADSHEET_ERROR.match(line):
            raise ValueError(f"line {number} holds a spreadsheet's error: {line}")
        elif _has_numbers(line.replace("#", "", 1), delimiter, len(keys)):
            raise ValueError(f"line {number} may be a comment or a pose. Delete the line, or its #")


def _has_numbers(line: str, delimiter: str, least: int = 2) -> bool:
    """Return whether `line` looks like a row: at least that many cells, one of them a number."""
    cells = line.split(delimiter)
    numbers = [cell for cell in cells if _is_quantity(_plain(cell).strip('"'))]
    return len(cells) >= min(least, 2) and len(numbers) >= max(1, min(least - 1, 2))


def _row(where: str, keys: list[str], values: list[str]) -> dict[str, str]:
    """Return a row's parameters, and any other quantity or setting, for the pose to refuse."""
    if any(values[len(keys) :]):
        raise ValueError(f"{where} has more values than the header has names")
    row = {}
    for column, (key, value) in enumerate(zip(keys, values, strict=False), start=1):
        if key in PARAMETERS:
            unit = _UNITS.get("m" if key.startswith("cam") else key.rpartition("_")[2], "")
            # A column of 0 and 1 with gaps comes out of pandas as 0.0 and 1.0.
            row[key] = re.sub(rf"(?<=\d)\s*(?:{unit})$", "", re.sub(r"^([01])\.0$", r"\1", value))
        elif key in WORDS:
            row[key] = value
        elif is_label(key) or not key and column == 1:
            if len(values) < len(keys) and re.fullmatch(_NUMBER, value):
                raise ValueError(f"{where} has fewer values than the header has names")
        elif key.split("_")[0] in _STEMS or _is_quantity(value) or _SETTING.fullmatch(value):
            row[key or f"column {column}"] = value
    row = {key: value for key, value in row.items() if value}
    is_total = any(value.lower() in ("total", "sum", "mean") for value in values)
    if is_total or not row and len(values) < len(keys):
        raise ValueError(f"{where} is not a pose")
    if not row and not any(
        word in value.lower() for value in values for word in ("stock", "default")
    ):
        raise ValueError(f"{where} has no numbers. For the stock camera, write a 0")
    return row


def _is_quantity(value: str) -> bool:
    is_date = re.fullmatch(r"\d{1,4}([-/.])\d\d?\1\d{1,4}", value)
    return len(value) < 200 and not is_date and bool(_QUANTITY.fullmatch(value))


def _plain(cell: str) -> str:
    # No pose is in the thousands, so a comma within a value is a decimal one.
    return cell.strip().replace(",", ".").replace("−", "-")


def _key(heading: str) -> str:
    if heading.strip() == "#":
        return "number"
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))
