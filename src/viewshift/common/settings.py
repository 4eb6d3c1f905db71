"""The base of every stage's settings."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from viewshift.common.errors import BadValue

T = TypeVar("T")
S = TypeVar("S", bound=BaseModel)
Problem = tuple[tuple[str, ...], str]
"""A key's path, and what is wrong there."""
_UNIT = re.compile(r"_(m|cm|mm|deg|rad|px|s|ms|in|pt|mb|gb)$")
_MOST_LISTED = 40


def _as_list(value: Any) -> Any:
    return value if isinstance(value, (list, tuple)) else [value]


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""A list, for which a lone value may stand."""

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]*"
Name = Annotated[str, Field(pattern=f"^{NAME_PATTERN}$", max_length=80)]
"""The name of a config entry. It becomes part of file names."""
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


def flattened(given: Iterable[Any]) -> list[Any]:
    """Return a function's `*arguments`, whether they came one by one or in a list."""
    return [item for each in given for item in _as_list(each)]


def csv_text(text: str) -> str:
    """Return a user's text in a form that no spreadsheet takes for a formula."""
    return "'" * text.startswith(tuple("'=+-@")) + text


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Return a message that refuses `name`. It offers one of `known` only for a slip of the pen."""
    names, unit = list(known), _UNIT.search(name)
    # To rename dx_cm as dx_m would keep the number and change its meaning.
    alike = [other for other in names if not unit or other.endswith(unit[0])]
    nearest = [other for other in alike if _UNIT.sub("", other) == name]
    if nearest := nearest or get_close_matches(name, alike, n=1, cutoff=0.75):
        return f'unknown {what} "{name}". Did you mean "{nearest[0]}"?'
    listed = ", ".join(names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
    return f'unknown {what} "{name}".' + f" Valid: {listed}." * bool(names)


class Settings(BaseModel):
    """Frozen values that refuse unknown keys, NaN and infinity."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                message = unknown("key", str(key), known)
                raise PydanticCustomError("unknown_key", "{text}", {"text": message, "key": key})
        return given


def problem(details: ErrorDetails) -> Problem:
    """Return one of Pydantic's errors in our words."""
    path = tuple(str(part) for part in details["loc"] if part != "[key]")
    context, given = details.get("ctx", {}), details["input"]
    if details["type"] == "unknown_key":
        return (*path, str(context["key"])), details["msg"]
    if details["type"] == "literal_error":
        return path, unknown("value", str(given), context["expected"].split("'")[1::2])
    if details["type"] in ("value_error", "missing"):
        return path, details["msg"].removeprefix("Value error, ")
    return path, f"{details['msg']}, and is {given!r}"


def validated(kind: type[S], given: Any, name: str) -> S:
    """Return settings from a caller's values, or refuse them in a line that starts with `name`."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        path, text = problem(error.errors()[0])
        raise BadValue(": ".join([name, *path[:1], text])) from None
