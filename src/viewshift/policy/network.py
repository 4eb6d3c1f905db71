"""Build the policy that the settings describe."""

from viewshift.policy.base import Policy
from viewshift.policy.direct import DirectPolicy
from viewshift.policy.located import LocatingPolicy
from viewshift.policy.settings import Network


def make_policy(network: Network, resolution: int, chunk: int) -> Policy:
    """Return an untrained policy that predicts `chunk` frames ahead."""
    kind = DirectPolicy if network.head == "direct" else LocatingPolicy
    return kind(network, resolution, chunk)
