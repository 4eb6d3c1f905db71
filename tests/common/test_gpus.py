import os
import threading

import pytest

from viewshift.common.gpus import claim, one_visible_gpu


@pytest.fixture(autouse=True)
def two_gpus(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho '0, GPU-a'\necho '1, GPU-b'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")


def test_each_job_gets_its_own_gpu_and_a_third_waits():
    got = []

    def third():
        with claim(["a", "b"]) as index:
            got.append(index)

    with claim(["a", "b"]) as first:
        with claim(["a", "b"]) as second:
            waiting = threading.Thread(target=third)
            waiting.start()
            waiting.join(0.2)
            assert (first, second, got) == (0, 1, [])
        waiting.join(10)
    assert got == [1]


def test_a_users_policy_sees_only_a_gpu_that_no_training_holds():
    with claim(["a", "b"]), one_visible_gpu():
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-b"


def test_hidden_gpus_stay_hidden():
    os.environ["CUDA_VISIBLE_DEVICES"] = "1"
    with one_visible_gpu():
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-b"
