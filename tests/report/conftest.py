import pytest

from sayagain.evaluation.contenders import RULES
from sayagain.evaluation.evaluate import compare
from sayagain.evaluation.tuning import starting_rule
from sayagain.learning.train import Baseline, Training
from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.simulator import Simulator


@pytest.fixture
def untrained(monkeypatch):
    """A `Training` for any task at once: guessed rules stand in for the policy and the tuned ones."""
    monkeypatch.setattr("sayagain.evaluation.study._TURNS_A_RUN", 0)

    def training(task, strategy=None):
        simulator = Simulator(task, workers=1)
        bands = Rule(holds="last_not_refused", default=SlotRule(reject_below=0.3, accept_from=0.8))
        rules = FIXED_RULES | {"tuned-bands": bands, "tuned-belief": starting_rule(task)}
        strategies = [strategy or Strategy(name="learned", rule=starting_rule(task))]
        strategies += [Strategy(name=name, rule=rules[name]) for name in RULES]
        compared = compare(simulator.run([simulator.player(each) for each in strategies], 300, 0), 300)
        policy, *others = (Policy(task, simulator.channels, each) for each in strategies)
        baselines = dict(
            zip(RULES, map(Baseline, others, compared.scores[1:], compared.differences), strict=True)
        )
        return Training(policy, compared.scores[0], baselines, [(0, 1.0)], 300, 0)

    return training
