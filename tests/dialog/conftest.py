import pytest

from sayagain import acts
from sayagain.dialog.action import fill_action
from sayagain.dialog.exchange import Reply
from sayagain.evaluation.tuning import starting_rule
from sayagain.language.meaning import Mention
from sayagain.models.recognizer import predict_channels
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy
from sayagain.task.load import task_from


class Tracked:
    """A call whose acts the test chooses."""

    def __init__(self, data):
        task = task_from(data)
        self.call = Policy(task, predict_channels(task), Strategy(name="", rule=starting_rule(task))).start()
        self.engine, self.names = self.call.engine, self.call.policy.names
        self.model, self.belief = self.engine.model, self.engine.belief

    def turn(self, act, slot, *mentions, answer=None, score=None, others=0):
        index = -1 if slot is None else self.names.slots.index(slot)
        fill_action(self.model, self.belief, self.engine.action, acts.act_named(act), index, others)
        heard = [each if isinstance(each, Mention) else Mention(slot, ((each, None),)) for each in mentions]
        self.engine.take(Reply(answer, score, tuple(heard)))
        return self

    def chances(self, slot):
        return dict(self.call.beliefs[slot])


@pytest.fixture
def tracked():
    return Tracked
