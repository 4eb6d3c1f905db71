"""Fill the asset cache, and leave a receipt."""

from pathlib import Path

from viewshift.common.store import write_json
from viewshift.tasks.assets import stock_checksums
from viewshift.tasks.download import verified_assets


def main(receipt: Path, folder: Path | None) -> None:
    verified_assets(folder)
    write_json(receipt, {"verified_files": len(stock_checksums())})
