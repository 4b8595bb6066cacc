"""The scorer that ships with the package, and suits any task. `learning.pretraining` rebuilds it."""

from functools import cache
from pathlib import Path

from sayagain.policy.strategy import Network, Rule, Strategy

READY_MADE = "ready-made"
NETWORK_FILE = Path(__file__).with_name("ready_made.json")


@cache
def ready_made_network() -> Network:
    return Network.model_validate_json(NETWORK_FILE.read_bytes())


def scoring_by(network: Network, name: str) -> Strategy:
    """Make the strategy that holds the likeliest values and goes by a network."""
    return Strategy(name=name, rule=Rule(holds="likeliest"), network=network)


def ready_made_strategy() -> Strategy:
    return scoring_by(ready_made_network(), READY_MADE)
