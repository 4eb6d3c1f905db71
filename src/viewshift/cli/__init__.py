"""The `viewshift` command."""
