"""What counts as a change to the user's code and checkpoints."""

import os
import subprocess
import sys

import pytest

from viewshift.jobs.digests import digest

FILES = {
    "flat/main.py": "import helper\nclass P: ...",
    "flat/helper.py": "def f():\n    from deep.inner import g",
    "flat/deep/inner.py": "g = 1",
    "flat/unused.py": "",
    "lib/pkg/__init__.py": "raise SystemExit('the Snakefile must not run this')",
    "lib/pkg/sub/main.py": "from .. import near\nimport pkg.far\nimport stranger",
    "lib/pkg/near.py": "",
    "lib/pkg/far.py": "",
    "lib/stranger.py": "",
}


@pytest.mark.parametrize(
    ("reference", "followed"),
    [
        ("flat/main.py:P", ["flat/main.py", "flat/helper.py", "flat/deep/inner.py"]),
        ("pkg.sub.main:P", [name for name in FILES if name.startswith("lib/pkg")]),
    ],
)
def test_a_fingerprint_follows_the_users_own_imports(tmp_path, reference, followed):
    def fingerprint():
        code = f"from viewshift.jobs.code import user_fingerprint as f; print(f({reference!r}))"
        env = os.environ | {"PYTHONPATH": str(tmp_path / "lib")}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env)

    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    last, noticed = fingerprint(), []
    for name, text in FILES.items():
        (tmp_path / name).write_text(f"{text}\nedited = True")
        noticed += [name] * (last != (last := fingerprint()))
    assert noticed == followed


def test_a_large_checkpoint_is_known_by_its_content_whatever_its_times(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    file = tmp_path / "checkpoint/params/0"
    file.parent.mkdir(parents=True)

    def after_writing(byte, seconds):
        file.write_bytes(byte * 11_000_000)
        os.utime(file, (seconds, seconds))
        return digest(tmp_path / "checkpoint")

    assert after_writing(b"a", 1) == after_writing(b"a", 2) != after_writing(b"b", 2)
