"""The base of every stage's settings."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

T = TypeVar("T")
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
