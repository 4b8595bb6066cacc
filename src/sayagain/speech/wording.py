"""What callers say in audio, and for each prompt the grammar that covers it (Young, eq. 2.3).

Callers use the first, plainest wording of everything. The grammar is built from the same wordings.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import chain
from random import Random
from string import ascii_uppercase
from typing import Any

from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.cues import cues_of
from sayagain.language.lexicon import lexicon_for
from sayagain.language.meaning import BLANK, UNHEARD, Mention, Move
from sayagain.language.speaking import Speaker, fill, label_of
from sayagain.slots.slot import Part, Slot
from sayagain.speech.grammar import Grammar, Maybe, Pattern, Phrase, Repeated, Seldom, one_of, series
from sayagain.talk.sentences import caller_sentence
from sayagain.task.schema import Task
from sayagain.wordlists import read_data

_OPEN = ("greet", "ask_open", "ground")
_GAP = "\0"


class _Plainest(Random):
    """Takes the first wording, no synonym, and digits one by one."""

    def choice(self, options: Any) -> Any:
        return options[0]

    def random(self) -> float:
        return 1.0


def as_spoken(value: Value) -> str:
    """Voices read a respelling in place of the value. They cannot read IPA."""
    return next((each for each in value.pronunciations if not each.startswith("/")), value.value)


def phrases_for(value: Value) -> list[Phrase]:
    return [Phrase(value.value, value.pronunciations), *map(Phrase, value.synonyms)]


def years_of(slot: Slot) -> list[str]:
    earliest, latest = slot.bounds(date.today())
    return [str(year) for year in range(earliest.year, latest.year + 1)]


class Wording:
    def __init__(self, task: Task) -> None:
        self._task, self._lexicon = task, lexicon_for(task.language)
        self._speaker = Speaker(task.language)
        self._wordings = {name: texts[0] for name, texts in read_data(task.language, "caller").items()}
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
        """The value asked for. Where the recognizer listens for every slot, another may come with it."""
        asked = self._about(move.asks, move)
        others = [self._marked(name, move) for name in self._task.slots if name not in move.asks]
        if self._task.asr.grammar == "prompt" or not others:
            return asked
        marked, other = self._marked(move.asks[0], move), one_of(*others)
        return one_of(asked, Seldom(one_of(series(marked, other), series(other, marked))))

    def _about(self, names: tuple[str, ...], move: Move, correcting: bool = False) -> Pattern:
        """One slot's value alone, or those of several, each with its cue."""
        if len(names) > 1:
            return Repeated(one_of(*(self._marked(name, move, correcting) for name in names)))
        value = self._value(names[0], move, correcting)
        allows_any = self._task.allows_any(self._task.slots[names[0]])
        if not allows_any:
            return value
        label = label_of(names[0], self._task.slots[names[0]])
        dont_care = self._worded("any_labelled", label=label) if move.reads else self._worded("any")
        return one_of(value, Seldom(dont_care))

    def _marked(self, name: str, move: Move, correcting: bool = False) -> Pattern:
        slot, value = self._task.slots[name], self._value(name, move, correcting)
        label, cues = label_of(name, slot), cues_of(name, slot, self._lexicon)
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
        parts = slot.parts
        piece = (move.piece if in_focus else None) or range(len(parts))
        if slot.type in ("date", "time"):
            runs = [piece]
            if correcting:
                runs = [piece[start:end] for end in range(len(piece), 0, -1) for start in range(end)]
            return one_of(*(self._when(slot, run, announced=not move.piece) for run in runs))
        whole = series(*(self._character(parts[index]) for index in piece))
        if not correcting:
            return whole
        some = Repeated(one_of(*(self._character(part, may_be_blank=False) for part in parts)))
        positions = (self._worded("position", some, position=index + 1) for index in piece)
        return one_of(whole, self._worded("starts", some), self._worded("ends", some), *positions)

    def _character(self, part: Part, may_be_blank: bool = True) -> Pattern:
        names = self._lexicon.digit_names
        spoken = one_of(*(Phrase(names[int(one)] if one.isdigit() else one) for one in part.values if one))
        return Maybe(spoken) if may_be_blank and BLANK in part.values else spoken

    def _when(self, slot: Slot, run: range, announced: bool) -> Pattern:
        """Some parts of a date or a time."""
        parts = slot.parts
        values = [part.values if index in run else (UNHEARD,) for index, part in enumerate(parts)]
        if slot.type == "time":
            times = ((hour, minute) for hour in values[0] for minute in values[1])
            return one_of(*(Phrase(self._speaker.value(slot, each)) for each in times))
        _, months, days = values
        steps = []
        if run.stop > 1:
            dates = ((UNHEARD, month, day) for month in months for day in days)
            steps.append(one_of(*(Phrase(self._speaker.value(slot, each)) for each in dates)))
        if run.start == 0:
            steps.append(one_of(*map(Phrase, years_of(slot))))
        if announced and len(run) == 1:
            return self._worded(parts[run.start].name, steps[0])
        return series(*steps)
