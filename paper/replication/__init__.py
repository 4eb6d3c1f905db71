"""Our replication report: its records, its tests of the original claims, and its numbers."""
