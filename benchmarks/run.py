"""Time viewshift against stock LIBERO and plain PyTorch. docs/performance.md explains each case."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = [
    "frames",
    "env_step",
    "own_policy",
    "own_policy_careful",
    "episode",
    "episode_careful",
    "step",
    "startup",
    "demos",
    "train",
    "train_fp32",
]
ON_REQUEST = ["episode_full", "train_full"]


def build(full: bool) -> Path:
    """Build the scene, some demos and a policy through the pipeline, and return their folder."""
    results = Path("results", "benchmark-full" if full else "benchmark")
    presets = ["config/full.yaml"] * full + [str(HERE / "config.yaml")]
    command = [sys.executable, "-m", "snakemake", "--cores", "all", "--quiet", "rules"]
    options = ["--configfile", *presets, "--config", f"results={results}"]
    target = results / "policies/crop/seed0/policy.onnx"
    subprocess.run([*command, *options, "--", target], cwd=HERE.parent, check=True)
    return HERE.parent / results


def measure(case: str, results: Path) -> dict[str, float]:
    """Run both sides of a case in a fresh process."""
    threads = {"LP_NUM_THREADS": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    if case == "train_fp32":
        threads["ONEDNN_MAX_CPU_ISA"] = "AVX2"  # As on a CPU that has no bf16.
    command = [sys.executable, HERE / "cases.py", case, results]
    output = subprocess.check_output(command, env=os.environ | threads, text=True)
    ours, peer = json.loads(output.splitlines()[-1])
    return {"ours": ours, "peer": peer, "ratio": peer / ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = ", ".join(CASES + ON_REQUEST)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {known}")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the seconds and ratios")
    arguments = parser.parse_args()
    cases = arguments.cases or CASES
    if strange := set(cases) - {*CASES, *ON_REQUEST}:
        parser.error(f"no case is named {min(strange)}; choose from {known}")
    folders = {full: build(full) for full in {case.endswith("_full") for case in cases}}
    times = {}
    for case in cases:
        times[case] = row = measure(case, folders[case.endswith("_full")])
        print(
            f"{case:18} ours {row['ours']:8.4f} s  peer {row['peer']:8.4f} s  {row['ratio']:.1f}x"
        )
        if arguments.json:
            arguments.json.parent.mkdir(parents=True, exist_ok=True)
            arguments.json.write_text(json.dumps(times, indent=1) + "\n")


if __name__ == "__main__":
    main()
