import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replication import gap, heads, settings, suites, tables
from replication.claims import Estimate, decide, doubted, estimate, verdict, with_retests
from replication.records import published_rates, read_study
from viewshift.common.formats import EPISODES

PAPER = Path(__file__).parents[2] / "paper"


def records(**placed):
    """Return 100 cells for each model, of which the first `placed` succeed with each of 3 seeds."""
    cells, parts = np.arange(100), []
    for loss, (model, count) in enumerate(placed.items()):
        place = cells < count
        columns = {"model": model, "seed": 0, "grid": "rotation", "cell": cells, "episode": 0}
        columns |= {"suite": "libero_spatial", "task": 0, "camera": cells, "start_id": cells}
        columns |= {"theta_deg": cells / 4, "place": place, "validation_loss": loss}
        columns |= {"outcome": np.where(place, "place", "miss"), "grasp_error_m": cells / 1000}
        parts.append(pd.DataFrame(columns | {"failure": np.where(cells % 4, "drift", "slipped")}))
    return pd.concat([part.assign(seed=seed) for part in parts for seed in range(3)])


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ({"of": "a", "minus": "b", "above": 0}, "reproduced"),
        ({"of": "a", "minus": "b", "below": 0}, "not reproduced"),
        ({"of": "a", "minus": "b", "above": 0.4}, "undecided"),
        ({"of": "a", "minus": "b", "theta": [0, 5], "above": 0}, "not testable here"),
        ({"of": "b", "minus": "a", "theta": [0, 19], "above": 0}, "not testable here"),
        ({"of": "b", "minus": "a", "theta": [0, 19], "below": 0}, "reproduced"),
        ({"of": "a", "minus": "b", "times": 5, "above": 0}, "not testable here"),
        ({"of": "a", "minus": "b", "times": 2, "above": 0}, "undecided"),
        ({"of": "a", "minus": "c", "times": 2, "above": 0}, "reproduced"),
        ({"of": "a", "minus": "c", "times": 6, "above": 0}, "undecided"),
        ({"of": "c", "minus": "b", "times": 2, "above": 0}, "not reproduced"),
        ([{"of": "a", "above": 0.6}, {"of": "b", "above": 0.4}], "undecided"),
        ([{"of": "a", "above": 0.8}, {"of": "b", "above": 0.6}], "not reproduced"),
        ({"of": "a", "minus": "absent", "above": 0}, "not run"),
    ],
)
def test_verdicts(tests, expected):
    claim, data = settings.Claim(claim="", published="", tests=tests), records(a=80, b=40, c=10)
    assert verdict(claim, [estimate(test, data) for test in claim.tests]) == expected


@pytest.mark.parametrize(
    ("bound", "low", "printed"),
    [(0, -0.003, "-0.3"), (0, -1e-17, "0"), (0.5, 0.504, "50.4"), (0.5, 0.514, "51")],
)
def test_an_interval_is_not_rounded_onto_its_bound(bound, low, printed):
    claim = settings.Claim(claim="", published="", tests={"of": "a", "above": bound})
    row = tables.claims([(claim, [Estimate(0.7, low, 0.9)])])
    assert f"70 [{printed}, 90]" in row.replace(r"\ensuremath{-}", "-")


@pytest.mark.parametrize("test", [{"minus": "b", "above": 0}, {"below": 0.5}])
def test_one_seed_decides_no_claim(test):
    claim = settings.Claim(claim="", published="", tests={"of": "a"} | test)
    found = estimate(claim.tests[0], records(a=80, b=40).query("seed == 0"))
    assert verdict(claim, [found]) == "undecided"


@pytest.mark.parametrize("quantity", ["named_failures", "median_miss_cm"])
def test_episodes_that_repeat_a_camera_narrow_no_interval(quantity):
    test, once = settings.Test(quantity=quantity, of="a", above=0), records(a=60)
    repeats = [once.assign(episode=n, start_id=once.start_id + 100 * n) for n in range(10)]
    first, second = estimate(test, once), estimate(test, pd.concat(repeats))
    assert second.low <= first.low < first.high <= second.high


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (Estimate(-0.2, -0.3, -0.1, replicated=False), True),
        (Estimate(-0.2, -0.5, 0.1, replicated=False), False),
        (Estimate(-0.2, -0.3, -0.1), False),
        (Estimate(np.nan, np.nan, np.nan), False),
    ],
)
def test_a_claim_is_doubted_if_one_seed_is_wholly_against_it(found, expected):
    claim = settings.Claim(claim="", published="", tests={"of": "a", "above": 0})
    assert doubted(claim, [found]) == expected


def test_round_off_decides_no_claim():
    claim = settings.Claim(claim="", published="", tests={"of": "a", "above": 0})
    assert verdict(claim, [Estimate(0.2, 0.1 + 0.2 - 0.3, 0.4)]) == "undecided"


def test_the_other_quantities():
    placed = {"a": 80, "b": 40, "c": 60, "d": 20, "e": 0}

    def value(quantity, of):
        return estimate(settings.Test(quantity=quantity, of=of, above=0), records(**placed)).value

    assert value("median_miss_cm", "a") == pytest.approx(8.95)
    assert value("named_failures", "a") == 0.75
    expected = stats.spearmanr(range(5), list(placed.values())).statistic
    assert value("loss_correlation", list(placed)) == pytest.approx(expected)


def test_a_rank_correlation_has_fishers_interval_and_a_few_models_in_order_decide_nothing():
    def found(*placed):
        models = dict(zip("abcdef", placed, strict=False))
        test = settings.Test(quantity="loss_correlation", of=list(models), above=-0.5)
        result = estimate(test, records(**models))
        return result.low, result.high

    expected = stats.pearsonr(range(6), [5, 3, 4, 1, 0, 2]).confidence_interval()
    assert found(90, 50, 70, 10, 0, 40) == pytest.approx(tuple(expected))
    for low, high in found(80, 60, 40), found(80, 60, 40, 20):
        assert low == pytest.approx(-1) and high > 0


def test_a_rank_correlation_is_over_runs_and_more_seeds_do_not_narrow_it():
    test = {"quantity": "loss_correlation", "name": "own", "of": list("abcde"), "above": -0.5}
    claim = settings.Claim(claim="", published="", tests=test)
    data = records(a=80, b=40, c=60, d=20, e=0)
    [thrice], [once] = (decide(claim, each)[1] for each in (data, data.query("seed == 0")))
    assert (thrice.low, thrice.high) == pytest.approx((once.low, once.high))
    data = data.assign(validation_loss=data.validation_loss + 1.3 * data.seed)
    losses = np.add.outer(range(5), [0, 1.3, 2.6]).ravel()
    expected = stats.spearmanr(losses, np.repeat([80, 40, 60, 20, 0], 3)).statistic
    [(key, text)] = tables.named_results([decide(claim, data)]).items()
    assert (key, text) == ("loss_correlation/own", f"−{round(-expected, 2)}")


def test_a_suites_rate_shows_a_single_failure_and_a_missing_row():
    data = records(object=100, object_blind=50).assign(grid="stored", training_steps=1000)
    data.iloc[0, data.columns.get_loc("place")] = False
    values = suites.numbers(data)
    rates = [values[f"object{end}/stored"] for end in ("", "_blind", "_act")]
    assert rates == ["99.7%", "50%", "not run"]
    [row] = [line for line in suites.table(data).latex().splitlines() if "99.7" in line]
    assert re.search(r"Object & standard & 99\.7 .* & not run & not run & 50 ", row)


def test_a_choice_is_compared_with_the_models_that_differ_in_it_alone():
    plain = {"none": 40, "all": 60, "crop": 80}
    less = {"": 0, "_brief": 5, "_448": 35}
    placed = {name + end: n - lost for name, n in plain.items() for end, lost in less.items()}
    data = records(**placed, crop_noisy=7).assign(grid="val_rotation")
    stored = records(none=40, all=60, crop=20).assign(grid="val_rotation_stored")
    data = pd.concat([data, stored])
    found = {name: gap.effect(data, choice, "rotation") for name, choice in gap.CHOICES.items()}
    # Against another model's episodes, a changed model would also win some.
    counts = {name: (each.wins, each.losses) for name, each in found.items() if each}
    assert counts == {"brief": (0, 45), "resolution": (0, 270), "stored": (0, 180)}
    values = gap.numbers(data, {"rotation": 0.2, "translation": 0.2})
    assert values["gap/resolution/rotation"].startswith("−30 (−")
    rows = {row[1]: row[2:] for row in gap.table(data).blocks[0]}
    assert rows["LIBERO's stored starts"][:4] == ["3", "40", "60", "20"]
    assert rows["Our set-up"] == ["3", "40", "60", "80", ""]
    assert rows["Noisier demos"] == ["3", "not run", "not run", "7", "not run"]


def test_a_choices_share_of_the_gap_is_measured_on_the_originals_grid():
    placed = {"none": 50, "all": 60, "crop": 70}
    data = records(**placed, **{f"{name}_last": n - 30 for name, n in placed.items()})
    easier = data.assign(grid="val_rotation", place=True)
    values = gap.numbers(pd.concat([data, easier]), {"rotation": 0.2, "translation": 0.2})
    assert [values[f"gap/{name}/rotation/test"] for name in ("plain", "last")] == ["60%", "30%"]
    assert values["gap/last/rotation/share"] == "75%"
    assert values["gap/first/rotation/share"] == "not run"


def test_a_claim_at_the_ceiling_is_tested_again_in_the_setting_nearest_to_the_published_rates():
    published = published_rates(
        *(pd.read_csv(PAPER / f"data/published-{g}.csv") for g in ("rotation", "translation"))
    )
    assert published["rotation"] == (12 + 22 + 36) / (3 * 192)
    placed = {"none": 100, "all": 100, "crop": 100}
    placed |= {"none_first": 0, "all_first": 0, "crop_first": 0, "crop_noisy": 15}
    placed |= {"none_last": 5, "all_last": 15, "crop_last": 35}
    data = records(**placed).assign(grasp_plus=lambda each: each.place)
    data = pd.concat(data.assign(grid=g) for g in ("rotation", "val_rotation", "val_translation"))
    closest = gap.closest(data, published)
    assert closest is gap.CHOICES["last"]
    tests = {"of": "crop", "minus": "none", "above": 0}, {"of": "crop", "above": 0.5}
    decided = [decide(settings.Claim(claim="", published="", tests=t), data) for t in tests]
    rows = with_retests(decided, gap.under(data, closest), "last")
    assert [verdict(*row) for row in rows] == ["not testable here", "reproduced", "reproduced"]
    assert rows[1][1][0].value == pytest.approx(0.3)


def test_two_heads_are_compared_on_the_same_views_and_seeds():
    data = records(none_scattered=10, locate_plain=30, direct_moved=50, image_only=90)
    data = data[(data.model != "direct_moved") | (data.seed == 0)]
    data.loc[(data.model == "image_only") & (data.seed > 0), "place"] = False
    rows = {
        row[1]: [cell.split(" (")[0] for cell in row[2:]] for row in heads.table(data).blocks[0]
    }
    assert rows == {
        "plain": ["3", "10", "30", "+20"],
        "warped": ["1", "50", "90", "+40"],
        "re-rendered": ["0", "not run", "not run", "not run"],
    }
    assert heads.numbers(data)["heads/warped/rotation"].startswith("+40 (+")


def test_the_committed_records_are_whole_planned_and_of_their_preset():
    files = list(PAPER.glob("data/episodes/*/*/*.csv"))
    plan = settings.read_plan(PAPER / "plan.yaml")
    presets = {run: preset for preset, runs in plan.items() for run in runs}
    assert files and len(presets) == sum(map(len, plan.values()))
    for file in files:
        preset = presets[file.parts[-3], int(file.parts[-2].removeprefix("seed")), file.stem]
        manifest = EPISODES.check(file)
        resolution = manifest["about"]["policy"]["about"]["data"]["render"]["resolution"]
        sizes = {"config": 112, "gap": 112, "noisy": 112, "full": 448, "suites": 256}
        assert resolution == sizes[preset]
        assert all(
            re.fullmatch("[0-9a-f]{40}", step["commit"][:40])
            for step in manifest["provenance"]["lineage"].values()
        )


def test_the_policies_of_the_main_tables_had_equally_many_samples():
    models = "none", "crop", "all", "blind", "*_scattered", "image_only", "rerendered", "calibrated"
    patterns = (f"data/episodes/{model}/*/translation.csv" for model in models)
    runs = read_study([file for pattern in patterns for file in PAPER.glob(pattern)])
    assert runs.model.nunique() == 11
    assert set(runs.training_steps * runs.batch_size) == {19_200}


def test_the_prose_has_no_number_of_its_own():
    text = (
        (PAPER / "paper.tex").read_text().split(r"\begin{abstract}")[1].split(r"\begin{thebib")[0]
    )
    no_figures = r"[\d.]+\\linewidth|\d+pt|L\{[\d.]+\}|DINOv2|\\stat\{[^}]+\}"
    assert not re.findall(r"\d+", re.sub(no_figures, "", text))
