"""The rows that show which of its inputs a policy relies on."""

from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.settings import Withheld
from viewshift.study.config import Control, Study

_ROWS: dict[Withheld, tuple[str, str]] = {
    "image": ("no_image", "image blanked"),
    "wrist_image": ("no_wrist_image", "wrist image blanked"),
    "instruction": ("other_instruction", "another task's instruction"),
}
"""For each input: the end of the row's name, and of its label."""


def with_controls(study: Study) -> Study:
    """Return the study with the models and rows that its tables' `input_controls` stand for."""
    models, tables = dict(study.models), dict(study.tables)
    for key, table in study.tables.items():
        added = []
        for model in table.models if table.input_controls else ():
            entry = study.models[model]
            # A built-in model has one camera at most, and only ever learns one instruction.
            for withheld in list(_ROWS)[: 3 if entry.policy else bool(study.render_of(model))]:
                ending, words = _ROWS[withheld]
                if (name := f"{model}-{ending}") in study.models:
                    raise ViewshiftError(
                        f"models.{name}: tables.{key} needs this name for a control"
                    )
                own = {
                    "label": f"{entry.label or model}, {words}",
                    "of": model,
                    "withheld": withheld,
                }
                models[name] = Control.model_construct(None, **dict(entry) | own)
                added.append(name)
        tables[key] = table.model_copy(update={"controls": (*added, *table.controls)})
    given = {name: getattr(study, name) for name in Study.model_fields}
    return Study.model_construct(
        study.model_fields_set, **given | {"models": models, "tables": tables}
    )
