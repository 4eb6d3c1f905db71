"""Check what a study needs of this machine, and say how to mend each lack.

Each check has a process of its own, since a broken driver crashes rather than raises.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable

from viewshift.common.errors import ViewshiftError

_PREFETCH = "The first run downloads them; or run `snakemake --cores 1 prefetch` while online."
_MODELS = "timm/resnet18.tv_in1k", "timm/vit_base_patch32_clip_224.openai"
Finding = tuple[str, str]
"""`ok`, `note` (a study can start) or `FAIL` (it can't), and a sentence."""


def _opengl() -> Finding:
    from viewshift.render.gl import gl_renderer_name

    try:
        return "ok", gl_renderer_name()
    except ViewshiftError as error:
        return "note", f"only `render.detail: stock` needs it, and it {error}"


def _device() -> Finding:
    from viewshift.policy.devices import describe_device

    usable, text = describe_device()
    return "ok" if usable else "note", text


def _assets() -> Finding:
    from viewshift.tasks.assets import asset_folder, missing_assets, stock_checksums

    if missing := missing_assets(stock_checksums()):
        return "note", f"{len(missing)} are missing or altered in {asset_folder()}. {_PREFETCH}"
    return "ok", f"all {len(stock_checksums())} verified in {asset_folder()}"


def _models() -> Finding:
    from huggingface_hub import CacheNotFound, scan_cache_dir

    try:
        cached = {repo.repo_id for repo in scan_cache_dir().repos if repo.size_on_disk > 10**6}
    except CacheNotFound:
        cached = set()
    if missing := [name for name in _MODELS if name not in cached]:
        return "note", f"not cached: {', '.join(missing)}. {_PREFETCH}"
    return "ok", f"cached: {', '.join(_MODELS)}"


def _latex() -> Finding:
    missing = [tool for tool in ("latexmk", "pdflatex", "kpsewhich") if not shutil.which(tool)]
    if (
        not missing
        and subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode
    ):
        missing = ["booktabs"]
    if missing:
        advice = "apt-get install latexmk texlive-latex-recommended"
        return "note", f"no {', '.join(missing)}. Only typesetting needs it: {advice}"
    return "ok", "latexmk, pdflatex and booktabs"


_CHECKS: dict[str, Callable[[], Finding]] = {
    "OpenGL": _opengl,
    "device": _device,
    "assets": _assets,
    "models": _models,
    "LaTeX": _latex,
}


def doctor() -> None:
    """Print a line for each check, and fail if a study could not run."""
    commands = {name: [sys.executable, "-m", __name__, name] for name in _CHECKS}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    runs = {n: subprocess.Popen(c, text=True, **pipes) for n, c in commands.items()}  # type: ignore[call-overload]
    failed = []
    for name, run in runs.items():
        output, errors = run.communicate()
        status, _, text = output.strip().partition(" ")
        if run.returncode:
            cause = (errors.strip().splitlines() or [f"signal {-run.returncode}"])[-1]
            status, text = "FAIL", f"the check crashed ({cause}). Reinstall what that names."
        print(f"{status:4}  {name:6}  {text}", flush=True)
        failed += [name] * (status == "FAIL")
    if failed:
        raise ViewshiftError(f"mend {' and '.join(failed)} before you run a study")


if __name__ == "__main__":
    try:
        print(*_CHECKS[sys.argv[1]]())
    except ViewshiftError as error:
        print("FAIL", error)
