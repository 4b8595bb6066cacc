"""What callers say in audio, and for each prompt the grammar that covers it (Young, eq. 2.3).

Callers use the first, plainest wording of everything. The grammar is built from the same wordings.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from random import Random
from string import ascii_uppercase
from typing import Any

from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.meaning import BLANK, Mention, Move
from sayagain.language.speaking import Speaker, fill
from sayagain.slots.slot import Slot
from sayagain.speech.grammar import Grammar, Maybe, Pattern, Phrase, Repeated, Seldom, one_of, series
from sayagain.talk.sentences import caller_sentence
from sayagain.task.schema import Task

_OPEN = ("greet", "ask_open", "ground")
_GAP = "\0"


class _Plainest(Random):
    """Takes the first wording, no synonym, and digits one by one."""

    def choice(self, options: Any) -> Any:
        return options[0]

    def random(self) -> float:
        return 1.0


def as_spoken(value: Value) -> str:
    """Return what a voice reads for a value: its respelling if it has one, since voices cannot read IPA."""
    return next((each for each in value.pronunciations if not each.startswith("/")), value.value)


def phrases_for(value: Value) -> list[Phrase]:
    return [Phrase(value.value, value.pronunciations), *map(Phrase, value.synonyms)]


class Wording:
    def __init__(self, task: Task) -> None:
        self._task, self._lexicon = task, task.lexicon
        self._speaker = Speaker(task.lexicon)
        self._wordings = {name: texts[0] for name, texts in task.lexicon.caller_wordings.items()}
        self._respelled = {
            (name, value.value): as_spoken(value)
            for name, slot in task.slots.items()
            for value in slot.values
            if value.pronunciations
        }
        self._by_prompt: dict[object, Grammar] = {}
        self._by_pattern: dict[Pattern, Grammar] = {}

    def sentence(self, move: Move, reply: Reply) -> str:
        spoken = replace(reply, mentions=tuple(map(self._spoken, reply.mentions)))
        return caller_sentence(self._task, move, spoken, _Plainest())

    def _spoken(self, mention: Mention) -> Mention:
        value = mention.hypotheses[0][0]
        if value is None or mention.method != "speech":
            return mention
        return replace(mention, hypotheses=((self._respelled.get((mention.slot, value), value), None),))

    def grammar(self, move: Move) -> Grammar:
        key = move.act, move.asks, tuple(move.reads), move.options, move.piece
        if key not in self._by_prompt:
            pattern = self._replies(move)
            self._by_prompt[key] = self._by_pattern.setdefault(pattern, Grammar(pattern, self._task.language))
        return self._by_prompt[key]

    def _replies(self, move: Move) -> Pattern:
        # The comma keeps "no, Leeds" from being read as "no Leeds".
        yes, no, neither = (Phrase(f"{self._wordings[word]},") for word in ("yes", "no", "neither"))
        if move.options:
            other = Maybe(self._about(move.asks, move))
            return one_of(*self._options(move), series(neither, other))
        replies = []
        if move.act in _OPEN:
            replies += [self._open(move), Phrase(self._wordings["no_match"])]
        elif move.asks:
            replies.append(self._answer(move))
        if move.reads:
            answer = no if replies else one_of(yes, no)
            replies.append(series(answer, Maybe(self._about(tuple(move.reads), move, correcting=True))))
        return one_of(*replies)

    def _options(self, move: Move) -> Iterator[Pattern]:
        slot, offered = self._task.slots[move.asks[0]], {parts[0] for parts in move.options}
        for value in slot.values:
            if value.value in offered:
                yield from phrases_for(value)
        if None in offered:
            yield Phrase(self._wordings["any"])

    def _open(self, move: Move) -> Pattern:
        slots = self._task.slots
        names = move.asks if move.asks and self._task.asr.grammar == "prompt" else tuple(slots)
        shared = [
            self._value(name, move)
            for name in names
            if slots[name].values and sum(other.values == slots[name].values for other in slots.values()) > 1
        ]
        clauses = Repeated(one_of(*(self._marked(name, move) for name in names), *map(Seldom, shared)))
        return one_of(self._about(move.asks, move), clauses) if len(move.asks) == 1 else clauses

    def _answer(self, move: Move) -> Pattern:
        """Cover the value asked for.

        Where the recognizer listens for every slot, another may come with it.
        """
        asked = self._about(move.asks, move)
        others = [self._marked(name, move) for name in self._task.slots if name not in move.asks]
        if self._task.asr.grammar == "prompt" or not others:
            return asked
        marked, other = self._marked(move.asks[0], move), one_of(*others)
        return one_of(asked, Seldom(one_of(series(marked, other), series(other, marked))))

    def _about(self, names: tuple[str, ...], move: Move, correcting: bool = False) -> Pattern:
        """Cover one slot's value alone, or those of several slots, each with its cue."""
        if len(names) > 1:
            return Repeated(one_of(*(self._marked(name, move, correcting) for name in names)))
        value = self._value(names[0], move, correcting)
        allows_any = self._task.allows_any(self._task.slots[names[0]])
        if not allows_any:
            return value
        label = self._task.slots[names[0]].label_for(names[0])
        dont_care = self._worded("any_labelled", label=label) if move.reads else self._worded("any")
        return one_of(value, Seldom(dont_care))

    def _marked(self, name: str, move: Move, correcting: bool = False) -> Pattern:
        slot, value = self._task.slots[name], self._value(name, move, correcting)
        label, cues = slot.label_for(name), slot.cue_words(name, self._lexicon)
        ways = [self._worded("cued", value, cue=cues[0])] if cues else []
        if not cues or not slot.is_closed_list:
            ways.append(self._worded("labelled", value, label=label))
        if self._task.allows_any(slot):
            ways.append(Seldom(self._worded("any_labelled", label=label)))
        return one_of(*ways)

    def _worded(self, wording: str, inner: Pattern | None = None, **fields: object) -> Pattern:
        text = fill(self._wordings[wording], {"": _GAP, "value": _GAP, **fields})
        before, _, after = (each.strip() for each in text.partition(_GAP))
        steps = Phrase(before), inner, Phrase(after)
        return series(*(step for step in steps if step and step != Phrase("")))

    def _value(self, name: str, move: Move, correcting: bool = False) -> Pattern:
        slot, in_focus = self._task.slots[name], name in (move.asks or move.reads)
        if slot.is_closed_list:
            if move.act == "spell" and in_focus:
                return Repeated(one_of(*map(Phrase, ascii_uppercase)))
            return one_of(*chain.from_iterable(map(phrases_for, slot.values)))
        span = (move.piece if in_focus else None) or range(len(slot.parts))
        if slot.is_character_string:
            return self._characters(slot, span, correcting)
        runs = [span]
        if correcting:
            runs = [span[start:end] for end in range(len(span), 0, -1) for start in range(end)]
        return one_of(*(self._parts(slot, run, announced=not move.piece) for run in runs))

    def _characters(self, slot: Slot, span: range, correcting: bool) -> Pattern:
        """Cover a string of characters. A correction may give a few of them, with their place."""
        whole = self._parts(slot, span, announced=False)
        if not correcting:
            return whole
        steps = slot.phrases(range(len(slot.parts)), self._speaker)
        some = Repeated(one_of(*map(_any_of, steps)))
        positions = (self._worded("position", some, position=index + 1) for index in span)
        return one_of(whole, self._worded("starts", some), self._worded("ends", some), *positions)

    def _parts(self, slot: Slot, span: range, announced: bool) -> Pattern:
        """Cover some parts. One that is offered alone may be announced: "the year is 1984"."""
        steps = slot.phrases(span, self._speaker)
        pattern = series(*(Maybe(_any_of(step)) if BLANK in step else _any_of(step) for step in steps))
        wording = slot.parts[span.start].wording
        return self._worded(wording, pattern) if wording and announced and len(span) == 1 else pattern


def _any_of(texts: list[str]) -> Pattern:
    return one_of(*(Phrase(text) for text in texts if text != BLANK))
