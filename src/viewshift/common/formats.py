"""Formats that one stage writes and a stage that may not import it reads."""

from viewshift.common.store import Format

SOURCE = Format("scene source", 2)
POLICY = Format("policy", 1)
WEIGHTS = Format("weights", 1)
EPISODES = Format("episodes", 1)
TABLE = Format("table", 1)
