"""The counts in the README and the docs are those of the committed records."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def records():
    return pd.concat(map(pd.read_csv, ROOT.glob("paper/data/episodes/*/*/*.csv")))


def rows(page, header):
    """Return the cells of the table that begins with `header`, by each row's first name."""
    table = (ROOT / page).read_text().split(header)[1].split("\n\n")[0]
    found = re.findall(r"^\| `(\w+)`[^|]*\|(.*)\|$", table, re.MULTILINE)
    assert len(found) == len(table.splitlines()) - 2 > 0
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in found}


def placed(records):
    return ", ".join(map(str, (records.outcome == "place").groupby(records.seed).sum()))


def test_the_readmes_table(records):
    published = pd.read_csv(ROOT / "paper/data/published-rotation.csv")
    theirs = published.groupby("augmentation").successes.sum().astype(str)
    for name, cells in rows("README.md", "| policy | published").items():
        own = records[records.model.str.fullmatch(f"{name}(_scattered)?")]
        own = own[own.grid == "rotation"]
        ours = [placed(own[own.layout == layout]) for layout in ("fixed", "scattered")]
        large = records[(records.model == f"{name}_448") & (records.grid == "rotation")]
        assert cells == [theirs.get(name, ""), placed(large), *ours], name


def test_the_recipes_table(records):
    for name, cells in rows("docs/recipes.md", "| model | rotation").items():
        own = records[records.model == name]
        rotation, translation = own[own.grid == "rotation"], own[own.grid == "translation"]
        parts = rotation, rotation[rotation.theta_deg == 25], translation
        assert cells[:3] == list(map(placed, parts)), name


def test_the_recipes_on_the_validation_grids(records):
    def counts(model, *grids):
        own = records[records.model == model]
        return [placed(own[own.grid == grid]) for grid in grids]

    for name, cells in rows("docs/recipes.md", "| model | `val_rotation`").items():
        assert cells == counts(name, "val_rotation", "val_rim", "val_translation", "val_nudged")
    [(name, cells)] = rows("docs/recipes.md", "| position and direction").items()
    assert cells == counts(name, "val_rotation", "off_by_1", "off_by_2", "off_by_3")


def test_the_table_of_heads(records):
    for name, cells in rows("docs/recipes.md", "| model | head").items():
        own = records[(records.model == name) & (records.seed == 0)]
        assert cells[2:] == [placed(own[own.grid == g]) for g in ("rotation", "translation")], name


def test_the_table_of_lengths_of_training(records):
    for name, cells in rows("docs/protocol.md", "| augmentation | 19,200").items():
        assert cells == [placed(records[records.model == f"{name}_{n}k"]) for n in (19, 38, 77)]


def test_the_table_of_parts(records):
    for name, cells in rows("docs/recipes.md", "| model | what it lacks").items():
        own = records[(records.model == name) & (records.grid == "val_cameras")]
        assert cells[1] == f"{placed(own)}/{len(own)}", name


@pytest.mark.parametrize(
    ("page", "header", "ends"),
    [
        ("docs/recipes.md", "| table | Ours", ["", "_act", "-other_object", "_blind"]),
        ("README.md", "| test | our policy", ["", "_blind"]),
    ],
)
def test_the_suites_tables(records, page, header, ends):
    grids = {"plus": "libero_plus", "again": "libero_plus_again", "standard": "stored"}
    for name, cells in rows(page, header).items():
        model, test = name.split("_")
        own = records[records.grid == grids[test]]
        parts = [own[own.model == model + end] for end in ends]
        assert cells == [f"{placed(part)}/{len(part)}" if len(part) else "–" for part in parts]
