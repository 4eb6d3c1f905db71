"""Copy an episodes file and its manifest to where the report's records are committed."""

import shutil
from pathlib import Path

from viewshift.common.formats import EPISODES
from viewshift.common.store import manifest_path, replacing, write_json


def main(receipt: Path, episodes: Path, kept: Path) -> None:
    manifest = EPISODES.check(episodes)
    for source, target in (episodes, kept), (manifest_path(episodes), manifest_path(kept)):
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
    write_json(receipt, {"sha256": manifest["sha256"]})
