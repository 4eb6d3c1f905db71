"""After a fault, the next run gives an undisturbed run's records, or stops and names the file."""

import os
import resource
import signal
import time
from pathlib import Path

import pytest

RECORDS = "episodes/crop/seed0/translation.csv"
RECORDING = "rollouts/crop/seed0/translation/stock.npz"
POLICY = "policies/crop/seed0/policy.onnx"
WEIGHTS = "policies/crop/seed0/weights.safetensors"
CACHE = "caches/fixed/translation_vp/train.h5"


def same_records(first, second):
    return (first.results / RECORDS).read_bytes() == (second.results / RECORDS).read_bytes()


@pytest.mark.slow
def test_sigkill_at_each_stage(smoke, scratch):
    for file in "demos/fixed/train-5.h5", CACHE, WEIGHTS, POLICY, RECORDING, RECORDS:
        (scratch.results / file).unlink()
    stages = {"record_demos": 0.7, "render_cache": 2, "train_policy": 4, "export_policy": 4}
    for rule, delay_s in (stages | {"roll_out": 0.6}).items():
        with scratch.start(RECORDS) as run:
            assert any(f"rule {rule}:" in line for line in run.stdout)
            time.sleep(delay_s)
            os.killpg(run.pid, signal.SIGKILL)
        assert not (scratch.results / RECORDS).exists()
    scratch.run(RECORDS)
    assert same_records(scratch, smoke)
    assert not list(scratch.results.rglob(".partial-*"))


def flipped(content):
    content[len(content) // 3] ^= 1
    return content


def truncated(content):
    return content[: len(content) // 2]


@pytest.mark.parametrize(
    ("spoilt", "reader"),
    [
        ("scenes/fixed/physics.mjb", RECORDING),
        ("demos/fixed/train-5.h5", CACHE),
        pytest.param(CACHE, WEIGHTS, marks=pytest.mark.slow),
        pytest.param(WEIGHTS, POLICY, marks=pytest.mark.slow),
        (POLICY, RECORDING),
        (RECORDING, RECORDS),
    ],
)
def test_an_altered_or_truncated_file_is_named(scratch, spoilt, reader):
    path = scratch.results / spoilt
    whole, stat = path.read_bytes(), path.stat()
    (scratch.results / reader).unlink()
    for spoil in flipped, truncated:
        path.unlink()
        path.write_bytes(spoil(bytearray(whole)))
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
        done = scratch.run(reader, check=False)
        assert done.returncode
        assert f"error: results/smoke/{spoilt} " in done.stdout
        assert not (scratch.results / reader).exists()


def test_altered_records_are_collected_again(smoke, scratch):
    (scratch.results / RECORDS).write_bytes(
        flipped(bytearray((smoke.results / RECORDS).read_bytes()))
    )
    assert scratch.ran("tables/trans.tex", RECORDS) == {"collect_episodes"}
    assert same_records(scratch, smoke)


@pytest.mark.slow
def test_a_full_disk_leaves_no_half_written_file(smoke, scratch):
    for file in POLICY, RECORDS:
        (scratch.results / file).unlink()
    (scratch.results / RECORDING).unlink()

    def fill_at_10_mb():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**7, 10**7))

    with scratch.start(RECORDS, preexec_fn=fill_at_10_mb) as run:
        assert f"can't write results/smoke/{POLICY}" in run.stdout.read()
    assert not list((scratch.results / POLICY).parent.glob("*onnx*"))
    scratch.run(RECORDS)
    assert same_records(scratch, smoke)


@pytest.mark.parametrize("file", ["demos/fixed/train-5.h5", CACHE, "figures/rot/theta.pdf"])
def test_a_full_disk_is_named_by_libraries_that_would_hide_it(scratch, file):
    (scratch.results / file).unlink()
    limit = "import resource, sys\nif 'viewshift.jobs.launch' in sys.orig_argv:\n"
    (scratch.root / "site/sitecustomize.py").write_text(
        f"{limit} resource.setrlimit(1, (4096,) * 2)"
    )
    log = scratch.run(file, check=False).stdout
    assert f"error: can't write results/smoke/{file}" in log
    assert not list((scratch.results / file).parent.glob(f"*{Path(file).name}"))
