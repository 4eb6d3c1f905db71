"""Write a study that uses the installed workflow."""

import shlex
from pathlib import Path

from viewshift.common.errors import ViewshiftError
from viewshift.study.home import PROJECT

_SNAKEFILE = """\
from viewshift.study.home import SNAKEFILE


include: SNAKEFILE


# An included file's default target is forgotten.
workflow.default_target = "all"
"""


def init(folder: Path) -> None:
    """Write the study's files, unless that would replace one of the user's."""
    presets = [*PROJECT.glob("config/*.yaml"), *PROJECT.glob("profiles/*/config.yaml")]
    files = {folder / file.relative_to(PROJECT): file.read_bytes() for file in presets}
    files[folder / "Snakefile"] = _SNAKEFILE.encode()
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise ViewshiftError(f"{path} exists. Nothing was written; choose another folder.")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise ViewshiftError(f"can't write a study into {folder}: {error}") from error
    print(f"Next:\n  cd {shlex.quote(str(folder))}\n  snakemake --cores 8 results/tables/rot.tex")
