import copy
from pathlib import Path

import pytest
from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from viewshift.common.errors import ViewshiftError
from viewshift.study import arguments
from viewshift.study.load import load_study

PRESETS = Path(__file__).parents[2] / "config"


def load(*files, overrides=None):
    """Merge as Snakemake does."""
    files, config = [PRESETS / "config.yaml", *files], {}
    for part in [*map(load_configfile, files), overrides or {}]:
        update_config(config, copy.deepcopy(part))
    return load_study(config, files)


@pytest.fixture
def mine(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.yaml"

    return write


@pytest.mark.parametrize(
    ("preset", "folder", "resolution", "detail", "episodes"),
    [
        ("config", "results", 112, "fast", 192),
        ("smoke", "results/smoke", 56, "fast", 4),
        ("full", "results/full", 448, "stock", 192),
        ("gap", "results", 112, "fast", 192),
        ("noisy", "results/noisy", 112, "fast", 192),
    ],
)
def test_presets(preset, folder, resolution, detail, episodes):
    study = load(PRESETS / f"{preset}.yaml")
    assert (study.results, study.render.resolution, study.render.detail) == (
        folder,
        resolution,
        detail,
    )
    assert len(study.grids["rotation"].cells) * study.grids["rotation"].episodes == episodes


@pytest.mark.parametrize("preset", ["config", "full"])
def test_the_rows_of_a_table_train_on_equally_many_samples(preset):
    study = load(PRESETS / f"{preset}.yaml")
    unequal = set()
    for name, table in study.tables.items():
        trainings = [study.resolved(model).training for model in table.rows]
        if len({training.steps * training.batch_size for training in trainings}) > 1:
            unequal.add(name)
    assert unequal == {"rot_length"}


def test_a_blind_model_has_one_job_a_grid():
    assert [
        len(arguments.jobs(load(), model, "rotation", load().task.id))
        for model in ("crop", "blind")
    ] == [
        64,
        1,
    ]


def test_a_model_is_tested_under_its_own_rollout_and_trained_as_before(mine):
    study = load(
        mine("""
        rollout: {max_steps: 300, servo: {max_steps: 20}}
        models:
          crop: {rollout: {gripper: first}}
          hasty: {checkpoint: {of: crop}, rollout: {skip_reached: true, servo: {min_steps: 1}}}
        """)
    )

    def conduct(model):
        trial = arguments.rollout(study, model, "rotation", study.task.id, "stock")["trial"]
        own, servo = trial.rollout, trial.rollout.servo
        return own.max_steps, own.gripper, own.skip_reached, servo.min_steps, servo.max_steps

    assert conduct("none") == (300, "own", False, 3, 20)
    assert conduct("crop") == (300, "first", False, 3, 20)
    assert conduct("hasty") == (300, "first", True, 1, 20)
    assert arguments.training(study, "crop", 0) == arguments.training(load(), "crop", 0)


def test_a_model_overrides_only_what_it_names(mine):
    study = load(mine("training: {batch_size: 4}\nmodels: {crop: {training: {steps: 7}}}"))
    assert (study.resolved("crop").training.steps, study.resolved("crop").training.batch_size) == (
        7,
        4,
    )
    assert study.resolved("none").training.steps == study.training.steps


def test_a_checkpoint_is_a_step_of_another_models_run():
    study = load()
    steps = study.resolved("long").training.steps
    assert steps == 18 * study.resolved("short").training.steps
    assert arguments.export(study, "long_half") == {"step": steps // 2, "without": []}
    assert study.resolved("long_half").dataset == "rotation_vp"


def test_a_file_as_people_save_it_equals_a_clean_one(mine):
    clean = load(mine("seeds: [3]\ntraining: {learning_rate: 0.0001, steps: 50}\nbuild: [rot]\n"))
    typed = "seeds: 3\r\ntraining:\r\n  learning_rate: 1e-4\r\n  steps: '50'\r\nbuild: rot\r\n"
    assert load(mine(typed, "utf-8-sig")) == clean
    strings = {"seeds": "3", "training": {"learning_rate": "1e-4", "steps": "50"}, "build": "rot"}
    assert load(overrides=strings) == clean


def test_null_drops_an_inherited_entry(mine):
    assert "rot_length" not in load(mine("tables: {rot_length: null}")).tables


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "models: {crop: {augmentation: corp}}",
            'models.crop.augmentation: unknown name "corp". Did you mean "crop"?',
        ),
        ("trainig: {steps: 5}", 'trainig: unknown key "trainig". Did you mean "training"?'),
        (
            "models: {a: {training: {step: 5}}}",
            'models.a.training.step: unknown key "step". Did you mean "steps"?',
        ),
        (
            "grids: {g: {axes: {theta: [1]}}}",
            'grids.g.theta: unknown key "theta". Did you mean "theta_deg"?',
        ),
        ("render: {detail: stok}", 'render.detail: unknown value "stok". Did you mean "stock"?'),
        ("tables: {rot: {models: [non]}}", 'tables.rot.models: unknown name "non"'),
        ("seeds: [0]\nseeds: [1]", 'line 2: found duplicate key "seeds"'),
        ("seeds: [1, 1]", "seeds: 1 appears twice"),
        (
            "augmentations: {crop: {probability: 1.5}}",
            "crop.probability: Input should be less than or equal to 1",
        ),
        (
            "training: {learning_rate: .nan}",
            "training.learning_rate: Input should be a finite number",
        ),
        (
            "render: {resolution: 4096}",
            "render.resolution: Input should be less than or equal to 1024",
        ),
        (
            "datasets: {translation_vp: {demos: 1000000}}",
            "demos: Input should be less than or equal to 20000",
        ),
        ("datasets: {translation_vp: {demos: 3}}", "3 demos can't fill 5 cameras"),
        (
            "grids: {translation: {axes: {dx_m: []}}}",
            "grids.translation: a grid needs 1 to 5000 cells, and this one has 0",
        ),
        (
            "grids: {rotation: {axes: {dz_m: {first: 0, last: 1, count: 999}}}}",
            "this one has 63936",
        ),
        ("grids: {translation: {axes: {dx_m: [0, 0.0]}}}", "a pose appears twice"),
        (
            "grids: {g: {poses: {theta_deg: 45, phi_deg: 270}}}",
            "theta45_phi270 is inside or below the table",
        ),
        (
            "tables: {rot: {models: [crop, crop_scattered]}}",
            "rows must share their starts, "
            "but blind is on fixed and crop_scattered is on scattered",
        ),
        ("models: {long_half: {checkpoint: {number: 9}}}", "long keeps only 6"),
        ("models: {blind: {network: {keypoint: true}}}", "needs a backbone"),
        ("models: {my model: {}}", "models.my model: String should match"),
    ],
)
def test_a_fault_names_its_file_and_key(mine, text, message):
    with pytest.raises(ViewshiftError) as error:
        load(mine(text))
    assert message in str(error.value)
    assert "mine.yaml" in str(error.value).split(": ")[0]


def test_a_fault_from_the_command_line_says_so():
    with pytest.raises(ViewshiftError, match=r"^--config: training.steps: "):
        load(overrides={"training": {"steps": "many"}})


def test_a_task_by_number_or_by_name(mine):
    full = "pick_up_the_black_bowl_on_the_stove_and_place_it_on_the_plate"
    for text in "7", "'7'", "{number: 7}", full, "On the stove", f"{{number: {full}}}":
        assert load(mine(f"task: {text}")).task.number == 7


def test_a_users_policy_runs_once_in_one_job_and_a_server_has_openpis_defaults(mine):
    study = load(mine("seeds: [1, 2]\nmodels: {a: {policy: {server: 'h:1', version: 2026-05-01}}}"))
    assert (study.seeds_of("a"), arguments.jobs(study, "a", "rotation", study.task.id)) == (
        [0],
        ["all"],
    )
    settings = arguments.external(study, "a", 0)
    assert study.render_of("a").resolution == 256
    assert (settings["replan_steps"], settings["identity"]["image_size"]) == (5, 224)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task: 10", "Those of libero_spatial run from 0 to 9"),
        ("task: on the stov", 'Did you mean "on_the_stove"?'),
        ("task: {suite: libero_gaol}", 'Did you mean "libero_goal"?'),
        ("task: libero_goal", 'as "libero_goal/3"'),
        ("tasks: [libero_goal, libero_10/10]", 'tasks: unknown task "libero_10/10"'),
        ("rollout: {max_steps: {goal: 5}}", 'rollout.max_steps: unknown suite "goal"'),
        ("rollout: {max_steps: 0}", "greater than or equal to 1"),
        (
            "rollout: {servo: {max_steps: 5}}\nmodels: {crop: {rollout: {servo: {min_steps: 9}}}}",
            "crop.rollout: together with the top-level rollout: min_steps must not exceed",
        ),
        ("grids: {libero_plus: {libero_plus: 0}}", "a number of cameras a task"),
        ("grids: {libero_plus: {poses: [{}]}}", "takes no others"),
        ("grids: {libero_plus: {first_start: 50}}", "LIBERO stores only 50 starts"),
        ("grids: {rotation: {first_start: 3}}", "goes with starts: libero"),
        ("datasets: {single_camera: {cameras: libero_plus}}", "for testing alone"),
        ("augmentations: {a: {camera_moves: {dz_m: [0, 1.5]}}}", "below the table"),
        ("models: {crop: {label: «Crop»}}", "crop.label: pdflatex can't print '«'"),
        ("models: {crop: {label: Сдвиг}}", "cyrillic capital letter es"),
        ("tables: {rot: {caption: Ours 🤖}}", "rot.caption: pdflatex can't print '🤖'"),
        ("augmentations: {crop: {unwatched: log}}", 'unknown option "log"'),
        ("models: {a: {policy: {}}}", "give either `class` or `server`"),
        ("models: {a: {policy: {server: 'h:1'}}}", "a server needs a `version`"),
        ("models: {a: {policy: {server: 'http://h', version: 1}}}", 'write "ws://HOST:PORT"'),
        ("models: {a: {policy: {clas: x}}}", 'Did you mean "class"?'),
        ("models: {a: {policy: {class: P}}}", 'write "file.py:name"'),
        ("models: {a: {policy: {class: 'no.py:P'}}}", "policy.class: can't find no.py"),
        ("models: {a: {policy: {class: 'json.no:P'}}}", "can't find json.no"),
        ("models: {a: {policy: {class: 'json:P', checkpoint: no.pt}}}", "no.pt does not exist"),
        ("models: {crop: {policy: {class: 'json:P'}}}", "takes no augmentation"),
        ("augmentations: {a: {function: 'no.py:f'}}", "function: can't find no.py"),
        ("datasets: {a: {cameras: rotation, file: no.hdf5}}", "no.hdf5 does not exist"),
        ("grids: {a: {poses: no.csv}}", "grids.a.poses: no.csv: No such file"),
        ("grids: {rotation: {starts: libero, episodes: 51}}", "LIBERO stores only 50 starts"),
        ("grids: {rotation: {task: 3}}", "run in libero_spatial/3, but none learns only"),
        ("build: robust\ngrids: {rotation: {starts: libero}}", "need the full scene"),
        ("tables: {a: {kind: standard, grid: rotation}}", "give a model a `policy`"),
        (
            "tables: {a: {kind: standard, grid: rotation, models: crop}}",
            "LIBERO's starts and camera",
        ),
    ],
)
def test_a_fault_in_what_the_user_brings(mine, text, message):
    with pytest.raises(ViewshiftError) as error:
        load(mine(text))
    assert message in str(error.value)
