"""Keep other settings' records out of the measured study."""

from typing import Any

from viewshift.study.config import Study

_HARMLESS = {"results", "build", "seeds", "job_per", "request_gpu", "assets", "paper_from"}
_LOOKS = {"style", "pictures", "tables", "videos"}


def changed_sections(study: Study, defaults: dict[str, Any]) -> list[str]:
    """Return the keys in which `study` differs from `defaults`, if they can change a record."""
    default = Study.model_validate(defaults)
    keys = sorted(Study.model_fields.keys() - _HARMLESS - _LOOKS)
    return [key for key in keys if getattr(study, key) != getattr(default, key)]
