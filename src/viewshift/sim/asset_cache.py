"""The per-user asset cache that all checkouts share."""

from pathlib import Path

from platformdirs import user_cache_path

from viewshift.sim.assets import fill_cache, stock_checksums


def verified_assets(folder: Path | None = None) -> Path:
    """Return the cache, whole: missing or altered files come from `folder` or the network."""
    root = user_cache_path("viewshift") / "assets"
    fill_cache(root, stock_checksums(), folder)
    return root
