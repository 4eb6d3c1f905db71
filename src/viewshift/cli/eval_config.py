"""The options of `viewshift eval`, and the config that they stand for."""

import os
import re
from argparse import Namespace
from functools import reduce
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from viewshift.common.errors import ViewshiftError
from viewshift.common.settings import unknown
from viewshift.common.store import Json
from viewshift.study.config import Study
from viewshift.study.home import PROJECT
from viewshift.study.load import load_study

_OWN_EPISODES, _RESOLUTION = 10, 256
_KINDS = {
    "stored": "standard",
    "libero_plus": "moves",
    "rotation": "rotation",
    "translation": "translation",
}
_OPTIONS = {
    r"models\.[\w-]+\.policy\.(?:class|server)": "POLICY",
    r"models\.[\w-]+\.policy\.(checkpoint|resolution|protocol)": r"--\1",
    r"models\.[\w-]+\.policy": "POLICY",
    r"grids\.[\w-]+\.episodes": "--episodes",
    r"grids\.cameras(?:\.poses)?": "--camera",
    r"grids\.[\w-]+(?:\.poses)?": "--grid",
    r"(tasks|results)": r"--\1",
    r"failure_videos": "--films",
}
"""The option that sets each key of the config."""


def eval_study(options: Namespace) -> tuple[Study, Json]:
    """Return the study of a command line, and what a config file would have to say for it."""
    defaults, libero = (_yaml(PROJECT / "config" / name) for name in ("config.yaml", "libero.yaml"))
    name, policy = _policy(options)
    grid, entry = _grid(options, libero["grids"], defaults["grids"])
    table = {"kind": _KINDS.get(grid, "cameras"), "grid": grid, "models": name}
    own = {
        "results": str(options.results),
        "build": f"{name}-{grid}",
        "rollout": libero["rollout"],
        "models": {name: {"policy": policy}},
        "grids": {grid: entry},
        "tables": {f"{name}-{grid}": table | {"input_controls": options.controls}},
    }
    own |= {"failure_videos": options.films} if options.films else {}
    own |= {"tasks": ",".join(options.tasks)} if options.tasks else {}
    for key, value in _pairs("--set", options.set).items():
        key = re.sub(r"^policy(?=\.)", f"models.{name}.policy", key)
        own = _merged(own, reduce(lambda inner, part: {part: inner}, key.split(".")[::-1], value))
    try:
        return load_study(_merged(defaults, own), []), own
    except ViewshiftError as error:
        lines = [line.removeprefix("--config: ") for line in str(error).splitlines()]
        for key, option in _OPTIONS.items():
            lines = [re.sub(rf"^{key}(?=: )", option, line) for line in lines]
        text = "\n".join(lines).replace(
            "a `version` or a `checkpoint`", "--version or --checkpoint"
        )
        raise ViewshiftError(text) from None


def _policy(options: Namespace) -> tuple[str, Json]:
    """Return the model's name and its `policy`."""
    given = options.policy
    is_server = "://" in given or re.fullmatch(r"[^/]+:\d+", given)
    policy = {
        "server" if is_server else "class": given if is_server else _one_spelling(given),
        "checkpoint": options.checkpoint,
        "version": options.version,
        "options": _pairs("--option", options.option) or None,
        "protocol": options.protocol,
        "resolution": options.resolution or _RESOLUTION,
    }
    name = options.name or ("server" if is_server else _as_name(given.rpartition(":")[2].lower()))
    if name != _as_name(name):
        raise ViewshiftError(f'--name: "{name}" may have up to 40 letters, digits, - and _')
    if name in _yaml(PROJECT / "config" / "config.yaml")["models"]:
        name += "_policy"
    return name, {key: value for key, value in policy.items() if value is not None}


def _one_spelling(reference: str) -> str:
    """Return a reference to a file by its path from here, so that no other spelling reruns it."""
    file, colon, name = reference.rpartition(":")
    if not file.endswith(".py"):
        return reference
    path = Path(os.path.normpath(Path(file).expanduser().absolute()))
    return (
        f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}{colon}{name}"
    )


def _grid(options: Namespace, stored: Json, presets: Json) -> tuple[str, Json]:
    """Return the grid's name, and what a config must say of it."""
    episodes = {} if options.episodes is None else {"episodes": options.episodes}
    # With the same starts, two cameras differ in nothing else.
    own = {"starts": "libero", "first_start": 0, "episodes": _OWN_EPISODES} | episodes
    given = options.grid
    if options.camera:
        poses = [_pairs("--camera", [] if c == "stock" else c.split(",")) for c in options.camera]
        return "cameras", own | {"poses": poses}
    if given in stored | presets:
        return given, stored.get(given, {}) | episodes
    if not Path(given).suffix:
        raise ViewshiftError(f"--grid: {unknown('grid', given, stored | presets)}")
    name = _as_name(Path(given).stem)
    return name + "_file" * (name in stored | presets), own | {"poses": given}


def _as_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", text).lstrip("_-")[:40] or "mine"


def _pairs(option: str, given: list[str]) -> Json:
    """Return each KEY=VALUE, with the value read as YAML."""
    pairs = {}
    for key, equals, value in (text.partition("=") for text in given):
        if not equals or key.strip() in pairs:
            raise ViewshiftError(f'{option}: write KEY=VALUE, each key once, and not "{key}"')
        try:
            pairs[key.strip()] = _yaml(value)
        except YAMLError:
            pairs[key.strip()] = value
    return pairs


def _yaml(source: Path | str) -> Any:
    return YAML(typ="safe").load(source)


def _merged(weaker: Any, stronger: Any) -> Any:
    """Merge as Snakemake does: dicts key by key, and all else whole."""
    if not (isinstance(weaker, dict) and isinstance(stronger, dict)):
        return stronger
    return weaker | {key: _merged(weaker.get(key), value) for key, value in stronger.items()}
