"""Between Young's tables and the strategies that calls run."""

import math

import numpy as np

from sayagain.dialog.views import MOST_SLOTS
from sayagain.errors import InputError
from sayagain.mdp.derive import Statistics
from sayagain.mdp.form import CLOSED, HELD, LOW, UNKNOWN, VISIBLE_LEVELS, Act, Action, Form
from sayagain.mdp.moves import all_levels
from sayagain.mdp.table import Table
from sayagain.models.scores import boundaries
from sayagain.policy import strategy as stored
from sayagain.policy.strategy import Rule, SlotRule, Step, Strategy, threshold_number
from sayagain.runtime.policy import Policy
from sayagain.task.schema import Task


def strategy_of(task: Task, form: Form, table: Table) -> Strategy:
    """Turn a solved table into a strategy that calls can run.

    Its rule confirms what the table does not cover, such as an optional value that was offered.
    """
    if len(task.slots) > MOST_SLOTS:
        raise InputError(f"a table holds at most {MOST_SLOTS} slots, optional ones included")
    steps = (*(_step(form, action) for action in table.actions), Step(act="finish"))
    taken = (*table.choice.tolist(), len(table.actions))
    states = tuple(_states(task, form))
    return Strategy(
        name="solved",
        table=stored.StateTable(
            state="levels", slots=tuple(task.slots), steps=steps, states=states, taken=taken
        ),
    )


def _step(form: Form, action: Action) -> Step:
    others = () if action.other is None else (form.slots[action.other].name,)
    return Step(act=action.act, slot=form.slots[action.slot].name, others=others)


def _states(task: Task, form: Form) -> list[int]:
    """Return each key's number in `dialog.views`, where an absent optional slot counts as closed."""
    worth = {name: VISIBLE_LEVELS**place for place, name in enumerate(task.slots)}
    required = np.array([worth.pop(slot.name) for slot in form.slots], np.int64)
    return (all_levels(len(form.slots)) @ required + CLOSED * sum(worth.values())).tolist()


def in_youngs_model(task: Task, statistics: Statistics, given: Policy | Strategy) -> tuple[Form, Table]:
    """Turn a rule on scores, or a policy from `solve`, into a table and the form that it goes by."""
    strategy = given.strategy if isinstance(given, Policy) else given
    strategy.controller(task)  # refuses one for other slots
    if strategy.network or strategy.rule.holds == "likeliest" or strategy.rule.read_back:
        raise InputError(
            f"Young's model has no probabilities and no read-back, which {strategy.name} goes by; "
            "use `sayagain evaluate`"
        )
    if strategy.table is None:
        return _from_rule(task, statistics, strategy.rule)
    between = boundaries((given.task if isinstance(given, Policy) else task).asr)
    form = statistics.cut_at([between] * len(statistics.joints)) if statistics.joints else statistics.form
    places = {_step(form, action): place for place, action in enumerate(form.actions)}
    taken = dict(zip(strategy.table.states, strategy.table.taken, strict=True))
    places_of_steps = [places.get(step) for step in strategy.table.steps]
    choice = [places_of_steps[taken[state]] if state in taken else None for state in _states(task, form)[:-1]]
    if strategy.table.state != "levels" or None in choice:
        raise InputError("this table has gaps, or acts that Young's model lacks; use `sayagain evaluate`")
    return form, Table(form.actions, np.array(choice))


def _from_rule(task: Task, statistics: Statistics, rule: Rule) -> tuple[Form, Table]:
    rules = [rule.slots.get(slot.name, rule.default) for slot in statistics.form.slots]
    edges = [_edges(task, statistics, each) for each in rules]
    form = statistics.cut_at(edges) if statistics.joints else statistics.form
    scored = bool(statistics.joints) or (task.asr.levels is not None)
    acts = [
        [_act(each, score if scored else math.nan) for score in (np.nextafter(low, -np.inf), low, high)]
        for each, (low, high) in zip(rules, edges, strict=True)
    ]
    allowed = set(form.actions)

    def act_on(levels: tuple[int, ...]) -> Action:
        unknown = levels.index(UNKNOWN) if UNKNOWN in levels else None
        slot = next((slot for slot, level in enumerate(levels) if level in HELD), None)
        if slot is None:
            return Action("ask", unknown or 0)
        act = acts[slot][levels[slot] - LOW]
        wanted = Action(act, slot, unknown if act == "ask_confirm" else None)
        return next(filter(allowed.__contains__, (wanted, Action("confirm", slot))), Action("accept", slot))

    return form, Table.from_rule(len(form.slots), act_on)


def _edges(task: Task, statistics: Statistics, rule: SlotRule) -> tuple[float, float]:
    """Return boundaries that give the rule one act at each level."""
    accept, implicit, reject = _numbers(rule)
    used = {accept, min(implicit, accept), min(reject, implicit, accept)}
    edges = sorted(filter(math.isfinite, used))
    if task.asr.levels is not None:
        if not all(np.isclose(edge, boundaries(task.asr)).any() for edge in edges):
            raise InputError(
                "asr.levels says nothing of scores inside a level; write the rule with low, medium and high, "
                "or use `sayagain evaluate`"
            )
        return boundaries(task.asr)
    if len(edges) > 2 and statistics.joints:
        raise InputError("a slot's rule has four bands and Young's model three; use `sayagain evaluate`")
    return (edges[0], edges[-1]) if edges else boundaries(task.asr)


def _numbers(rule: SlotRule) -> tuple[float, float, float]:
    reject = -math.inf if rule.reject_below is None else rule.reject_below
    return threshold_number(rule.accept_from), threshold_number(rule.implicit_from), reject


def _act(rule: SlotRule, score: float) -> Act:
    """Choose an act as `policy.thresholds` does. NaN, which is no score, reaches only `always`."""
    accept, implicit, reject = _numbers(rule)
    if score >= accept or accept == -math.inf:
        return "accept"
    if score >= implicit or implicit == -math.inf:
        return "ask_confirm"
    return "ask" if score < reject else "confirm"
