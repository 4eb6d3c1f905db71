"""A table's caption, derived from the manifests of what was run."""

from collections.abc import Callable, Iterable

from viewshift.common.store import Json
from viewshift.env.settings import Layout
from viewshift.evaluate.settings import Rollout, Trial
from viewshift.geometry.lens import sides
from viewshift.report.comparison import Comparison
from viewshift.report.text import PRINTABLE
from viewshift.report.wording import listed
from viewshift.tasks.catalogue import in_order, list_tasks

Fact = Callable[[Json], str | None]
"""Words for one thing about an episodes file, from its manifest; None where it does not apply."""
_DRAWN_BY = {"fast": "viewshift", "stock": "MuJoCo", "reduced": "MuJoCo from simplified meshes"}
"""For each `detail` that a manifest may have. Only 0.2.1 and before wrote `reduced`."""
_OTHER_OBJECT = (
    "The other object stands in the scene too. "
    "Success is still that of the real task, so a policy that listens fails there."
)


def caption(comparison: Comparison, default: str) -> str:
    """Return the user's caption or `default`, followed by how the numbers were made."""
    table, records = comparison.table, comparison.records
    lead = table.caption or default
    facts = [lead + "." * (lead[-1] not in ".!?"), *_layout(comparison)]
    for fact in _origin, _training, _views, _frames, _replanning:
        facts += _by_row(comparison, fact)
    seeds = {model: {_seeds(set(own))} for model, own in records.groupby("model").seed}
    facts += _sentences(comparison, seeds)
    facts.append(_tasks(comparison))
    if table.kind != "standard":
        facts += [_grid(comparison, grid) for grid in table.grid]
    elif "libero" in set(records.get("starts", ())):
        facts.append(f"{_stored_starts(next(iter(comparison.manifests.values())))}.")
    facts += _sentences(comparison, {model: {_limits(comparison, model)} for model in table.rows})
    if len({name for m in comparison.manifests.values() for name in _renderers(m)}) > 1:
        facts += ["The renderers differ.", *_by_row(comparison, _rendering)]
    withheld = {_trial(manifest).withheld for manifest in comparison.manifests.values()}
    facts += ["A blanked image is black."] * bool(withheld & {"image", "wrist_image"})
    facts += ["The other instruction is the next one in the suite."] * ("instruction" in withheld)
    facts += [_OTHER_OBJECT] * ("object" in withheld)
    facts += ["An input that a policy does not take has no control."] * bool(comparison.idle)
    place = "in the last columns" if table.kind == "cameras" else "apart, at the bottom"
    return " ".join(facts + [f"Controls stand {place}."] * bool(table.controls))


def _layout(comparison: Comparison) -> list[str]:
    """Return a sentence on the layout, unless it has shaped neither a start nor a demo."""
    trials = [_trial(manifest) for manifest in comparison.manifests.values()]
    layout, text = trials[0].layout, f"Layout {comparison.records.layout[0]}"
    if not comparison.trained() and all(
        t.starts == "libero" and t.layout == Layout() for t in trials
    ):
        return []
    if layout.scatter:
        text += ", with only the bowl and the plate on the table"
    if shuffle := layout.shuffle:
        often = (
            f"{1 - shuffle.stock_share:.0%} of episodes" if shuffle.stock_share else "each episode"
        )
        text += f", with the groceries drawn and dealt out afresh for {often}"
    return [f"{text}."]


def _seeds(seeds: set[int]) -> str:
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, sorted(seeds)))}"


def _by_row(comparison: Comparison, fact: Fact) -> list[str]:
    texts: dict[str, set[str]] = {}
    for (model, *_), manifest in comparison.manifests.items():
        if text := fact(manifest):
            texts.setdefault(model, set()).add(text)
    return _sentences(comparison, texts)


def _sentences(comparison: Comparison, texts: dict[str, set[str]]) -> list[str]:
    """Return a sentence for each text. One that is not true of all rows names its rows."""
    rows: dict[str, list[str]] = {}
    for model in filter(texts.__contains__, comparison.table.rows):
        rows.setdefault(listed(texts[model]), []).append(comparison.labels[model])
    return [
        f"{text[0].upper()}{text[1:]}."
        if len(labels) == len(comparison.table.rows)
        else f"{'; '.join(labels)}: {text}."
        for text, labels in rows.items()
    ]


def _steps(manifest: Json, kind: str) -> list[Json]:
    """Return the settings of the steps of that kind that went into an episodes file."""
    steps = manifest["provenance"]["lineage"].values()
    return [step["settings"] for step in steps if step["kind"] == kind]


def _trials(manifest: Json) -> list[Trial]:
    """Return the settings of the episodes of each suite. They differ in their step limits alone."""
    # The first release had a trial's settings at the top level.
    return [
        Trial(**settings.get("trial", {k: v for k, v in settings.items() if k != "poses"}))
        for settings in _steps(manifest, "rollouts")
    ]


def _trial(manifest: Json) -> Trial:
    return _trials(manifest)[0]


def _policy(manifest: Json) -> Json:
    return dict(manifest["about"]["policy"]["about"])


def _render(manifest: Json) -> Json | None:
    """Return the settings of the frames as they were written, for a policy that sees."""
    settings = _steps(manifest, "rollouts")[0]
    sees = _policy(manifest)["needs"] != "nothing"
    return settings.get("trial", settings).get("render") if sees else None


def _frames(manifest: Json) -> str | None:
    if render := _render(manifest):
        height, width = sides(render["resolution"])
        size = height if height == width else f"{width} × {height}"
        return f"{size} px, drawn by {_DRAWN_BY[render['detail']]}"
    return None


def _origin(manifest: Json) -> str:
    data = _policy(manifest)["data"]
    if "demos" not in data:
        return "not trained by viewshift"
    return f"{data['demos']} demo{'s' * (data['demos'] > 1)} from a {data['source']}"


def _training(manifest: Json) -> str | None:
    if "step" not in (policy := _policy(manifest)):
        return None
    batch = _steps(manifest, "weights")[0]["training"]["batch_size"]
    return f"trained for {policy['step']:,} steps of {batch} samples"


def _views(manifest: Json) -> str | None:
    if "step" not in (policy := _policy(manifest)) or "simulator" not in policy["needs"]:
        return None
    cameras = policy["data"]["cameras"]
    return f"trained with the simulator's help, on {cameras:,} camera{'s' * (cameras > 1)}"


def _replanning(manifest: Json) -> str | None:
    steps = _steps(manifest, "rollouts")[0].get("replan_steps")
    return steps and f"queried again after {steps} actions or targets"


def _tasks(comparison: Comparison) -> str:
    tasks = in_order(set(comparison.records.task_id))
    if len(tasks) == 1:
        return f"Task {tasks[0]}."
    parts = []
    for suite in dict.fromkeys(task.suite for task in tasks):
        own = [task for task in tasks if task.suite == suite]
        numbers = ", ".join(str(task.number) for task in own)
        parts.append(f"all of {suite}" if own == list_tasks(suite) else f"{suite} {numbers}")
    return f"{len(tasks)} tasks: {'; '.join(parts)}."


def _stored_starts(manifest: Json) -> str:
    trial, text = _trial(manifest), "LIBERO's stored starts"
    if trial.first_start is not None:
        text = f"{text[:-1]} {trial.first_start}{' onwards' * (trial.episodes > 1)}"
    seeded = "fixture_seed" in trial.model_fields_set
    return text + f", with the furniture placed from seed {trial.fixture_seed}" * seeded


def _grid(comparison: Comparison, grid: str) -> str:
    part = comparison.records[comparison.records.grid == grid]
    manifest = next(m for (_, _, name, _), m in comparison.manifests.items() if name == grid)
    trial, cells = _trial(manifest), part.cell.nunique()
    upset, facts = trial.disturbance, [f"{cells} cell{'s' * (cells > 1)}"]
    if "plus_id" in part and part.plus_id.notna().all():
        cameras = len(part.drop_duplicates(["suite", "plus_id"]))
        facts = [f"{cameras} of LIBERO-Plus's cameras, each on its own task"]
    facts.append(f"{listed(part.groupby('model').size())} episodes a model")
    own_starts = f"the layout's {trial.starts} starts"
    facts.append(_stored_starts(manifest) if trial.starts == "libero" else own_starts)
    facts += [f"the object nudged by {100 * upset.nudge_m:g} cm"] * bool(upset.nudge_m)
    if upset.calibration_error_m or upset.calibration_error_deg:
        errors = f"{100 * upset.calibration_error_m:g} cm and {upset.calibration_error_deg:g}°"
        facts.append(f"calibration off by {errors}")
    label = f" ({comparison.grid_labels[grid]})" if grid in comparison.grid_labels else ""
    return f"Grid {grid}{label}: {', '.join(facts)}."


def _limits(comparison: Comparison, model: str) -> str:
    manifests = [manifest for key, manifest in comparison.manifests.items() if key[0] == model]
    trials = [trial for manifest in manifests for trial in _trials(manifest)]
    trial, steps = trials[0], {(each.task, each.rollout.max_steps) for each in trials}
    by_suite = {
        task.suite: listed(limit for other, limit in steps if other.suite == task.suite)
        for task in in_order(task for task, _ in steps)
    }
    limits = f"{by_suite[trial.task.suite]} steps an episode"
    if len(set(by_suite.values())) > 1:
        limits = ", ".join(f"{limit} steps in {suite}" for suite, limit in by_suite.items())
    worded = {"max_steps"}
    if not trial.rollout.release_steps:
        limits += ", ending at the first success"
        worded.add("release_steps")
    changed = [
        *_changes("rollout", trial.rollout.model_dump(exclude=worded), Rollout().model_dump()),
        *_changes(
            "layout",
            trial.layout.model_dump(exclude={"resets", "scatter", "shuffle"}),
            Layout().model_dump(),
        ),
    ]
    return ", ".join([f"at most {limits}", *changed])


def _changes(name: str, given: Json, defaults: Json) -> Iterable[str]:
    for key, value in given.items():
        if isinstance(value, dict):
            yield from _changes(f"{name}.{key}", value, defaults[key])
        elif value != defaults[key]:
            text = f"{value:g}" if isinstance(value, float) else str(value).lower()
            yield f"{name}.{key} {text}"


def _renderers(manifest: Json) -> list[str]:
    """Return what drew the frames of a policy that sees: in training, if known, and in tests."""
    data, render = _policy(manifest)["data"], _render(manifest)
    used = [(name, render["detail"]) for name in manifest["about"]["renderers"]] if render else []
    if used and data.get("renderer"):
        used.insert(0, (data["renderer"], data["render"]["detail"]))
    return [
        "".join(filter(PRINTABLE.__contains__, name)) + " with simplified meshes" * (d == "reduced")
        for name, d in used
    ]


def _rendering(manifest: Json) -> str | None:
    if not (names := _renderers(manifest)):
        return None
    if "renderer" not in _policy(manifest)["data"]:
        return f"tested under {' and '.join(names)}"
    return f"trained under {names[0]}, tested under {' and '.join(names[1:])}"
