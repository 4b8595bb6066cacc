"""The caller's network, built in pyAgrum from a task's tables, against simulator and understanding."""

import itertools
from collections import Counter

import numpy as np
import pyagrum as gum
import pytest
from scipy.stats import binomtest

from sayagain import acts
from sayagain.dialog.action import Action, fill_action
from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import Mention
from sayagain.models.tables import LOST, NO, YES
from sayagain.policy.strategy import Strategy
from sayagain.runtime.policy import Policy
from sayagain.sets import NONE
from sayagain.simulation.calls import call_at, new_calls, respond
from sayagain.simulation.goal import draw_caller
from sayagain.simulation.simulator import Simulator
from sayagain.task.schema import Task

CITIES = ("Leeds", "York", "Bath")
WEIGHTS = {"origin": (6, 3, 1), "destination": (1, 2, 5), "via": (1, 1, 1)}
SLOTS = list(WEIGHTS)
USER = {
    "gives_after_greeting": 0.4, "gives_when_open": 0.7, "volunteers": 0.2, "silent": [0.05, 0.15],
    "corrects": [0.3, 0.8], "restates": [0.4, 0.1], "agrees_wrongly": [0.1, 0.25],
    "catches_implicit": [0.5, 0.7], "hangs_up": [0.02, 0.2], "unlisted": 0,
}  # fmt: skip
SAMPLES = 3000


def make_task(slots=SLOTS, user=(), **sections):
    values = {
        name: {"values": [{"value": v, "weight": w} for v, w in zip(CITIES, WEIGHTS[name], strict=True)]}
        for name in slots
    }
    asr = {"channel": "flat", "error_rate": 0.2}
    return Task.model_validate({"slots": values, "user": USER | dict(user), "asr": asr, **sections})


def network(task, act, asks=(), reads=None):
    """One turn. `reads` is the slot read out, whose held value is Leeds."""
    net, user, slots = gum.BayesNet(), task.user, list(task.slots)

    def node(name, labels, parents, chances):
        net.add(gum.LabelizedVariable(name, name, list(labels)))
        for parent in parents:
            net.addArc(parent, name)
        for given in itertools.product(*(net.variable(parent).labels() for parent in parents)):
            net.cpt(name)[dict(zip(parents, given, strict=True))] = chances(*given)

    def flag(name, parents, chance):
        node(name, ("no", "yes"), parents, lambda *given: [1 - chance(*given), chance(*given)])

    def at(table, count):
        return np.atleast_1d(table)[min(int(count), np.size(table) - 1)]

    node("K", "01", [], lambda: [0.5, 0.5])
    for slot in slots:
        node(f"G {slot}", CITIES, [], lambda slot=slot: list(np.divide(WEIGHTS[slot], sum(WEIGHTS[slot]))))
    flag("close", ["K"], lambda k: at(user.hangs_up, k))
    flag("speaks", ["close", "K"], lambda close, k: (close == "no") * (1 - at(user.silent, k)))

    spare = [slot for slot in slots if slot not in (*asks, reads)] if asks else []
    offers = [user.volunteers / len(spare) if slot in spare else 0 for slot in slots]
    node("volunteers", [*slots, "none"], [], lambda: [*offers, 1 - sum(offers)])
    misheard = task.nlg.misheard if act == "ask" else 0
    others = [misheard / len(spare) if slot in spare else 0 for slot in slots]
    node("taken for", [*slots, "meant"], [], lambda: [*others, 1 - sum(others)])

    def answer(speaks, goal, k):
        if speaks == "no" or reads is None:
            return [0, 0, 1]
        objects = 1 - at(user.agrees_wrongly, k) if act == "confirm" else at(user.catches_implicit, k)
        no = objects * (goal != "Leeds")
        return [1 - no, no, 0] if act == "confirm" else [0, no, 1 - no]

    node("answer", ("yes", "no", "none"), ["speaks", f"G {reads or slots[0]}", "K"], answer)
    for slot in slots:

        def names(speaks, answer, goal, k, volunteers, taken_for, slot=slot):
            if speaks == "no":
                return 0
            if slot == reads:
                restates = at(user.restates, k) * (act == "confirm" and goal == "Leeds")
                return at(user.corrects, k) if answer == "no" else restates
            if act == "greet":
                return user.gives_after_greeting
            if answer == "no":
                return 0
            if slot in asks:
                return user.gives_when_open if act == "ask_open" else float(taken_for == "meant")
            return float(slot in (volunteers, taken_for))

        flag(f"U {slot}", ["speaks", "answer", f"G {slot}", "K", "volunteers", "taken for"], names)
        caught = 1 - task.asr.error_rate * task.asr.lost
        flag(f"heard {slot}", [f"U {slot}"], lambda named, caught=caught: caught * (named == "yes"))
    return net


def chance(net, event, given):
    """By the chain rule, since pyAgrum refuses evidence that is impossible."""
    inference, product = gum.LazyPropagation(net), 1.0
    for name, label in event.items():
        inference.setEvidence(given)
        product *= inference.posterior(name)[{name: label}]
        if product == 0:
            break
        given = given | {name: label}
    return product


def action_for(model, belief, act, asks, reads):
    action, asked = Action.new(), sum(1 << SLOTS.index(slot) for slot in asks)
    slot = SLOTS.index(reads or asks[0]) if act in ("ask", "confirm", "ask_confirm") else NONE
    fill_action(model, belief, action, acts.act_named(act), slot, asked)
    return action


@pytest.mark.parametrize(
    ("act", "asks", "reads", "count"),
    [
        ("greet", (), None, 0),
        ("ask", ("origin",), None, 1),
        ("ask_open", ("origin", "via"), None, 0),
        ("confirm", (), "origin", 0),
        ("confirm", (), "destination", 1),
        ("ask_confirm", ("via",), "destination", 1),
    ],
)
def test_sampled_frequencies_agree_with_pyagrum(act, asks, reads, count):
    task = make_task()
    model = Simulator(task).world
    belief, caller, _, workspace = call_at(new_calls(model, 1), 0)
    workspace = workspace._replace(action=action_for(model, belief, act, asks, reads))
    said, seen = workspace.said, Counter()
    for number in range(SAMPLES):
        draw_caller(model, caller, 0, number)
        caller.knowledge["prompts"] = count
        respond(model, belief, caller, workspace)
        if caller.mind.hung_up:
            seen[(("close", "yes"),)] += 1
            continue
        answer = ("answer", {YES: "yes", NO: "no", LOST: "none"}[said.head.answer])
        seen[(("close", "no"), answer)] += 1
        for mention in said.mentions[: said.head.count]:
            slot = SLOTS[mention.part]
            seen[(answer, (f"U {slot}", "yes"), (f"G {slot}", CITIES[mention.values[0]]))] += 1

    net, answers = network(task, act, asks, reads), [("answer", word) for word in ("yes", "no", "none")]
    events = [(("close", "yes"),), *((("close", "no"), answer) for answer in answers)]
    events += [
        (answer, (f"U {slot}", "yes"), (f"G {slot}", city))
        for answer, slot, city in itertools.product(answers, SLOTS, CITIES)
    ]
    for event in events:
        exact = chance(net, dict(event), {"K": str(count)})
        assert binomtest(seen[event], SAMPLES, min(exact, 1)).pvalue > 1e-4, event


def understood(task, act, asks, mentions):
    """The mentions after understanding, as {(slot, value): CL_NLU}."""
    policy = Policy(task, Simulator(task).channels, Strategy(name="any"))
    engine = policy.start().engine
    engine.action = action_for(engine.model, engine.belief, act, asks, None)
    engine.take(Reply(mentions=mentions))
    reply = engine.scratch.reply
    return {
        (SLOTS[mention.part], CITIES[mention.values[0]]): mention.slot_confidence
        for mention in reply.mentions[: reply.head.count]
    }


def bare(city):
    return Mention("origin", ((city, None),), marked=False)


def posterior(net, slots, *cities):
    """Over the ways of giving the cities to different slots, given that nothing else was heard."""
    ways = {}
    for way in itertools.permutations(slots, len(cities)):
        heard = {f"heard {slot}": "yes" if slot in way else "no" for slot in slots}
        goals = {f"G {slot}": city for slot, city in zip(way, cities, strict=True)}
        ways[way] = chance(net, heard | goals, {"K": "0"})
    return {way: weight / sum(ways.values()) for way, weight in ways.items()}


@pytest.mark.parametrize("city", CITIES)
@pytest.mark.parametrize(
    ("slots", "act", "asks", "changes"),
    [
        (SLOTS, "greet", (), {}),
        (SLOTS, "ask_open", ("destination", "via"), {}),
        (SLOTS[:2], "ask", ("origin",), {}),
        (SLOTS, "ask", ("destination",), {"user": {"volunteers": 0}, "nlg": {"misheard": 0.3}}),
    ],
)
def test_cl_nlu_is_pyagrums_posterior(slots, act, asks, changes, city):
    task = make_task(slots, **changes)
    exact = posterior(network(task, act, asks), slots, city)
    found = understood(task, act, asks, (bare(city),))
    assert next(iter(found))[0] == max(exact, key=exact.get)[0]
    for (slot, _), confidence in found.items():
        assert confidence == pytest.approx(exact[slot,], abs=1e-3)


def test_two_bare_values_are_placed_together():
    task = make_task(SLOTS[:2])
    exact = posterior(network(task, "greet"), SLOTS[:2], "York", "Leeds")
    found = understood(task, "greet", (), (bare("York"), bare("Leeds")))
    assert list(found)[:2] == [("destination", "York"), ("origin", "Leeds")]
    assert list(found.values())[:2] == pytest.approx([exact["destination", "origin"]] * 2, abs=1e-3)


def test_a_cue_for_one_slot_leaves_a_bare_value_to_the_other():
    cued = Mention("origin", (("Bath", None),))
    found = understood(make_task(SLOTS[:2]), "greet", (), (bare("Leeds"), cued))
    assert found["destination", "Leeds"] == pytest.approx(1)
