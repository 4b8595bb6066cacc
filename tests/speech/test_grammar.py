import re

import pytest

from sayagain.evaluation.tuning import starting_rule
from sayagain.language.meaning import Move
from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy
from sayagain.simulation.conversation import converse
from sayagain.simulation.simulator import Simulator
from sayagain.speech.automaton import END, START, arcs_of
from sayagain.speech.grammar import Maybe, Phrase, Repeated, series
from sayagain.speech.wording import Wording
from sayagain.task.load import task_from


def words_of(text):
    return tuple(re.sub("[,]", " ", text).split())


def parse(pattern, text):
    """The phrases on a path that spells the text, following one silent arc at a time as the decoder does."""
    words, arcs = words_of(text), arcs_of(pattern)
    paths = [(START, 0, (), False)]
    while paths:
        state, done, phrases, after_silence = paths.pop()
        if (state, done) == (END, len(words)):
            return phrases
        for arc in (arc for arc in arcs if arc.source == state):
            if arc.phrase is None:
                paths += [] if after_silence else [(arc.target, done, phrases, True)]
            elif words[done : done + len(own := words_of(arc.phrase.text))] == own:
                paths.append((arc.target, done + len(own), (*phrases, arc.phrase.text), False))
    return None


@pytest.mark.parametrize("text", ["", "a", "c", "a c", "b b", "a b b c", "c a", "a a", "b c c"])
def test_the_automaton_agrees_with_a_regular_expression(text):
    a, b, c = map(Phrase, "abc")
    pattern = series(Maybe(a), Maybe(Repeated(b)), Maybe(c))
    assert (parse(pattern, text) is not None) == bool(re.fullmatch("a?b*c?", text.replace(" ", "")))


def test_each_prompts_grammar_covers_what_callers_say(mixed):
    simulator, wording, acts = Simulator(mixed, workers=1), Wording(mixed), set()
    eager = Rule(holds="likeliest", default=SlotRule(accept_from=0.99, implicit_from=0.6, switch_after=1))

    def checking(caller, said):
        if not said.silent and all(mention.method != "keypad" for mention in said.mentions):
            move = caller.call.move
            text = wording.sentence(move, said)
            phrases = parse(wording.grammar(move).pattern, text)
            assert phrases, (move, text)
            assert caller.call.understand(" ".join(phrases)) == caller.call.understand(text), (move, text)
            acts.add(move.act)
        return caller.recognized()

    for rule in (starting_rule(mixed), FIXED_RULES["read-back"], eager):
        policy = Policy(mixed, simulator.channels, Strategy(name="rule", rule=rule))
        for number in range(8):
            converse(simulator.world, policy, 0, number, checking)
    assert acts >= {"greet", "ask", "confirm", "ask_confirm", "read_back", "spell"}


@pytest.mark.parametrize(("scope", "listens_for_days"), [("task", True), ("prompt", False)])
def test_other_slots_are_listened_for_as_the_task_says(scope, listens_for_days):
    slots = {"city": {"values": ["Leeds", "York", "Bath"]}, "day": {"values": ["Monday", "Friday"]}}
    wording = Wording(task_from({"slots": slots, "asr": {"grammar": scope}}))
    assert ("Monday" in wording.grammar(Move("ask", ("city",))).phrases) == listens_for_days
    choice = wording.grammar(Move("choose", ("city",), options=(("Leeds",), ("York",)))).pattern
    assert parse(choice, "York") and parse(choice, "neither, Bath") and not parse(choice, "Bath")
