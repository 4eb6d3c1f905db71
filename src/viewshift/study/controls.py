"""The rows that show which of its inputs a policy relies on."""

from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.settings import Withheld
from viewshift.study.config import Control, Study

_ROWS: dict[Withheld, tuple[str, str]] = {
    "image": ("no_image", "image blanked"),
    "wrist_image": ("no_wrist_image", "wrist image blanked"),
    "instruction": ("other_instruction", "another task's instruction"),
    "object": ("other_object", "told to fetch another object"),
}
"""For each input: the end of the row's name, and of its label."""


def _inputs(study: Study, model: str) -> list[Withheld]:
    """Return the inputs that a model may have. A user's policy says only once it is loaded."""
    if study.models[model].policy:
        return ["image", "wrist_image", "instruction"]
    network = study.resolved(model).network
    taken: dict[Withheld, object] = {"image": network.backbone, "instruction": network.is_told}
    return [name for name in taken if taken[name]]


def with_controls(study: Study) -> Study:
    """Return the study with the models and rows that its tables' controls stand for."""
    models, tables = dict(study.models), dict(study.tables)
    for key, table in study.tables.items():
        added, inputs = [], table.models if table.input_controls else ()
        wanted = [(model, withheld) for model in inputs for withheld in _inputs(study, model)]
        for model, withheld in wanted + [(model, "object") for model in table.object_controls]:
            entry, (ending, words) = study.models[model], _ROWS[withheld]
            if (name := f"{model}-{ending}") in study.models:
                raise ViewshiftError(f"models.{name}: tables.{key} needs this name for a control")
            own = {"label": f"{entry.label or model}, {words}", "of": model, "withheld": withheld}
            models[name] = Control.model_construct(entry.model_fields_set, **dict(entry) | own)
            added.append(name)
        tables[key] = table.model_copy(update={"controls": (*added, *table.controls)})
    given = {name: getattr(study, name) for name in Study.model_fields}
    return Study.model_construct(
        study.model_fields_set, **given | {"models": models, "tables": tables}
    )
