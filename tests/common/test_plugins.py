import sys

from viewshift.common.plugins import load


def test_files_of_one_name_and_their_helpers_stay_apart(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "early.py").write_text(f"NAME = '{name}'")
        (tmp_path / name / "late.py").write_text(f"NAME = '{name}'")
        (tmp_path / name / "aug.py").write_text(
            f"import early\ndef f():\n    import late\n    return '{name}' + early.NAME + late.NAME"
        )
    functions = [load(f"{tmp_path / name}/aug.py:f") for name in "ab"]
    assert [function() for function in functions * 2] == ["aaa", "bbb"] * 2


def test_a_file_named_as_a_module_of_pythons(tmp_path):
    (tmp_path / "random.py").write_text("def seed():\n    return 'mine'")
    assert load(f"{tmp_path}/random.py:seed")() == "mine"
    assert hasattr(sys.modules["random"], "shuffle")
