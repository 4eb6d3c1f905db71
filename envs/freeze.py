"""Write the lock and the conda file from the packages of the running environment.

To change a version: `./run pip install NAME==VERSION && ./run python envs/freeze.py`.
"""

import re
import sys
from importlib.metadata import distributions
from pathlib import Path

HEADER = "# Written by envs/freeze.py.\n"
LINUX_ONLY = re.compile(r"nvidia-|cuda-|triton$")


def main() -> None:
    versions = {re.sub(r"[-_.]+", "-", d.name).lower(): d.version for d in distributions()}
    pins = [
        f"{name}=={version}" + ('; sys_platform == "linux"' if LINUX_ONLY.match(name) else "")
        for name, version in sorted(versions.items())
        if name not in ("viewshift", "pip", "setuptools", "opencv-python-headless")
    ]
    folder = Path(__file__).parent
    (folder / "requirements.txt").write_text(HEADER + "".join(f"{pin}\n" for pin in pins))
    # Snakemake copies a conda file elsewhere, so it can't refer to the lock.
    python = f"python={sys.version_info.major}.{sys.version_info.minor}"
    conda = f"channels: [conda-forge]\ndependencies:\n  - {python}\n  - pip\n  - pip:\n"
    (folder / "viewshift.yaml").write_text(HEADER + conda + "".join(f"      - {p}\n" for p in pins))


if __name__ == "__main__":
    main()
