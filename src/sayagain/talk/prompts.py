"""The words for each of the agent's moves."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np

from sayagain.acts import SPEECH
from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.meaning import INEXACT, UNHEARD, Move, PartValues
from sayagain.language.speaking import Speaker, fill
from sayagain.language.wordings import ABOUT_ONE_SLOT
from sayagain.models.recognizer import Channels, Way
from sayagain.talk.namesakes import MOST_NAMED, offered_namesakes
from sayagain.talk.reading_back import ValueWriter
from sayagain.task.schema import Task

_COMMA_BEFORE_PUNCTUATION = re.compile(r",(?= ?[,.?!]|$)")
_QUESTIONS = ("ask", "spell", "keypad")


def _listed(wordings: Mapping[str, str | Sequence[str]]) -> dict[str, Sequence[str]]:
    return {prompt: (given,) if isinstance(given, str) else given for prompt, given in wordings.items()}


def homophones_in(task: Task, channels: Channels, names: Collection[str]) -> dict[str, set[str]]:
    """Find, for each of the named slots, its listed values that sound like another."""
    found = {}
    for name in names:
        slot = task.slots[name]
        sound = channels[Way(name, 0, SPEECH)].sound[: len(slot.values) * slot.is_closed_list]
        found[name] = {slot.values[index].value for index in np.flatnonzero(np.bincount(sound)[sound] > 1)}
    return found


class Notice(NamedTuple):
    """What is said before a prompt in place of an apology: a wording about some slots, or the host's text."""

    wording: str = ""
    slots: tuple[str, ...] = ()
    text: str = ""
    stands_alone: bool = False
    """The prompt itself is not said."""


NO_APOLOGY = Notice()


class Phrasebook:
    """Writes a task's prompts, in the first wording found: the slot's, task's, kind's or language's."""

    def __init__(self, task: Task, homophones: Mapping[str, Collection[str]] = {}) -> None:
        """`homophones` gives, for a slot, its values that sound like another. Those are spelled out."""
        data = task.lexicon.prompts
        self._slots, self._speaker = task.slots, Speaker(task.lexicon)
        self._values = ValueWriter(task, homophones)
        self._general = data["acts"] | data["wordings"] | _listed(task.prompts)
        self._has_own_read_back = "read_back" in task.prompts
        by_task = {key: wordings for key, wordings in _listed(task.prompts).items() if key in ABOUT_ONE_SLOT}
        self._own = {}
        for name, slot in task.slots.items():
            usual = data["kinds"].get(slot.wordings(name), {})
            plain = data["plain"].get(slot.wordings(name), {}) if self._values.speaks_for_itself(name) else {}
            self._own[name] = (
                usual | plain | by_task | _listed(slot.prompts | ({"ask": slot.ask} if slot.ask else {}))
            )

    def prompt(
        self,
        move: Move,
        previous: Reply | None = None,
        today: date | None = None,
        known: Mapping[str, PartValues] = {},
        notice: Notice | None = None,
    ) -> str:
        """Return the text for a move, led by an apology or the range if the previous reply calls for one.

        `known` has the values that the host gave, which a task's own read-back may mention.
        """
        doubted = {one.slot for one in previous.mentions if one.trust <= INEXACT} if previous else set()
        if notice:
            is_sorry = notice.wording not in ("", "skipped", "restart")
        else:
            is_sorry = previous is not None and previous.kind != "understood"
        if is_sorry and move.act == "ask_confirm":
            move = replace(move, attempt=max(move.attempt, 1))  # "Got it" cannot follow an apology
        text = self._follow_up(move, previous) or self._sentence(move, doubted, known)
        if move.act in _QUESTIONS and self._slots[move.asks[0]].skippable and not move.begun:
            if move.attempt or move.act != "ask":
                text += f" {self._say('may_skip', None, 0, {})}"
        if notice:
            return f"{self._notice(notice)} {'' if notice.stands_alone else text}".strip()
        if previous is None or move.act == "finish":
            return text
        if (name := previous.out_of_range) in self._slots:
            lowest, highest = self._slots[name].say_range(self._speaker, today or date.today())
            return f"{self._say('out_of_range', name, 0, {'lowest': lowest, 'highest': highest})} {text}"
        if previous.kind != "understood":
            return f"{self._say(previous.kind, None, max(0, move.attempt - 1), {})} {text}".strip()
        return text

    def _notice(self, notice: Notice) -> str:
        if not notice.wording:
            return notice.text
        name = notice.slots[0] if len(notice.slots) == 1 else None
        return self._say(notice.wording, name, 0, {"labels": self._labels(notice.slots)})

    def _labels(self, names: Collection[str]) -> str:
        the_label = self._speaker.pieces["the_label"]
        return self._speaker.series([fill(the_label, {"label": self._values.label(name)}) for name in names])

    def _follow_up(self, move: Move, previous: Reply | None) -> str | None:
        """Ask only for the rest of a value that the previous reply began, as "April" begins a date."""
        if not move.begun or move.offered or not previous or previous.kind != "understood":
            return None
        name, slot = move.asks[0], self._slots[move.asks[0]]
        if move.about:
            begun = slot.say_begun(move.begun[0] or "", self._speaker)
            fields = {"value": begun} | self._piece_fields(name, move)
            return self._say("ask_rest" if move.about == "rest" else "ask_missing", name, 0, fields)
        missing = [position for position, piece in enumerate(move.begun) if piece == UNHEARD]
        if all(mention.slot != name for mention in previous.mentions):
            return None
        if move.piece and list(move.piece) != missing:
            return None
        fields = {"value": self._values.one(name, move.begun)}
        if not slot.is_character_string:
            return self._say("ask_missing", name, 0, fields | self._piece_fields(name, move, missing))
        # Characters that are missing from the middle were lost, and the caller cannot know which.
        is_cut_short = not move.piece and missing == list(range(missing[0], len(move.begun)))
        return self._say("ask_rest", name, 0, fields) if is_cut_short else None

    def _piece_fields(self, name: str, move: Move, positions: Sequence[int] = ()) -> dict[str, str]:
        """Give what a prompt calls the piece that a move is about, or else some positions."""
        slot, pieces, positions = self._slots[name], self._speaker.pieces, positions or move.piece or ()
        if move.about:
            return {"piece": self._speaker.part(move.about), "is": pieces["is"]}
        plural = len(positions) > 1 or slot.parts[positions[0]].plural
        return {"piece": slot.name_parts(positions, self._speaker), "is": pieces["are" if plural else "is"]}

    def _sentence(self, move: Move, doubted: Collection[str], known: Mapping[str, PartValues]) -> str:
        act, attempt, values = move.act, move.attempt, self._values
        if namesakes := offered_namesakes(self._slots, move):
            return self._tell_apart(move, namesakes)
        if move.offered:
            options = [values.one(move.asks[0], option, in_doubt=True) for option in move.offered]
            fields = {"options": self._speaker.series(options, "or")}
            return self._say("offer" if len(options) > 1 else "offer_one", move.asks[0], attempt, fields)
        if move.is_a_pick:
            ((name, parts),) = move.reads.items()
            return self._say("picked", name, 0, {"value": values.one(name, parts, in_doubt=True)})
        if act in _QUESTIONS:
            return self._question(act, move)
        if act == "choose":
            name = move.asks[0]
            first, second = (values.one(name, option, move.piece) for option in move.options)
            return self._say(act, name, attempt, {"first": first, "second": second})
        if act == "read_back" and len(move.reads) == 1 and not self._has_own_read_back:
            act = "confirm"  # of one value, which the slot words better
        if act in ("confirm", "ask_confirm", "relax"):
            name, parts = next(iter(move.reads.items()))
            piece = self._piece(name, move) if act == "confirm" else None
            fields = {
                "value": values.one(name, parts, piece, name in doubted),
                "labelled": values.labelled(name, parts, name in doubted),
            }
            if act == "ask_confirm":  # whose attempts are about the slot that it confirms
                fields["question"] = self._question("ask", replace(move, attempt=0))
            if piece:
                fields["piece"] = self._slots[name].name_parts(piece, self._speaker)
            return self._say("confirm_piece" if piece else act, name, attempt, fields)
        key = "ground_nothing" if act == "ground" and not move.reads else act
        wording = self._wording(key, None, attempt)
        fields = {"labels": self._labels(move.asks or self._slots)}
        text = _filled(*values.in_wording(wording, key, move.reads, known, doubted, fields))
        return f"{text} {self._question('ask', move)}" if act == "ground" and move.asks else text

    def _tell_apart(self, move: Move, namesakes: Sequence[Value]) -> str:
        fields = {
            "value": namesakes[0].name,
            "column": self._slots[move.asks[0]].tell_apart_by or "",
            "options": self._speaker.series([each.detail or "" for each in namesakes], "or"),
        }
        key = "tell_apart" if len(namesakes) <= MOST_NAMED else "tell_apart_many"
        return self._say(key, move.asks[0], move.attempt, fields)

    def _question(self, act: str, move: Move) -> str:
        name = move.asks[0]
        slot, piece = self._slots[name], self._piece(name, move)
        fields = {"format": "" if piece else slot.keys_format(self._speaker)}
        if not piece and move.about in ("", "rest"):
            return self._say(act, name, move.attempt, fields)
        # "The year" needs no more where only one slot has a year, but "the last two digits" do.
        stands_alone = self._values.is_alone_of_its_kind(name) and not (piece and slot.is_character_string)
        key = f"{act}_{'part' if stands_alone and act != 'keypad' else 'piece'}"
        return self._say(key, name, move.attempt, fields | self._piece_fields(name, move))

    def _piece(self, name: str, move: Move) -> range | None:
        return move.piece if len(self._slots[name].parts) > 1 else None

    def _say(self, key: str, name: str | None, attempt: int, fields: Mapping[str, str]) -> str:
        label = {} if name is None else {"label": self._values.label(name)}
        return _filled(self._wording(key, name, attempt), {**fields, **label})

    def _wording(self, key: str, name: str | None, attempt: int) -> str:
        wordings = (self._own[name] if name is not None else {}).get(key) or self._general[key]
        return wordings[min(attempt, len(wordings) - 1)]


def _filled(wording: str, fields: Mapping[str, str]) -> str:
    # A spelling ends in a comma, which the wording's own punctuation may replace.
    text = _COMMA_BEFORE_PUNCTUATION.sub("", fill(wording, fields))
    # A sentence that opens with a value gets a capital, unless the value has its own, as "iPhone" does.
    needs_capital = wording.startswith("{") and text.split()[:1] == text.lower().split()[:1]
    return text[:1].upper() + text[1:] if needs_capital else text
