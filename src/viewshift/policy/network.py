"""Build the policy that the settings describe."""

from viewshift.policy.act import ActPolicy
from viewshift.policy.base import Policy
from viewshift.policy.direct import DirectPolicy
from viewshift.policy.following import FollowingPolicy
from viewshift.policy.located import LocatingPolicy
from viewshift.policy.settings import Network


def make_policy(network: Network, resolution: int, chunk: int, sentences: int = 1) -> Policy:
    """Return an untrained policy that predicts `chunk` frames ahead, for that many instructions."""
    if network.head == "follow":
        return FollowingPolicy(network, resolution, chunk, sentences)
    if network.head == "act":
        return ActPolicy(network, resolution, chunk, sentences)
    kind = DirectPolicy if network.head == "direct" else LocatingPolicy
    return kind(network, resolution, chunk)
