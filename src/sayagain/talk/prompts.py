"""The words for each of the agent's moves."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import INEXACT, UNHEARD, Move, PartValues
from sayagain.language.speaking import Speaker, fill
from sayagain.task.schema import Task

_COMMA_BEFORE_PUNCTUATION = re.compile(r",(?= ?[,.?!]|$)")


def _listed(wordings: Mapping[str, str | Sequence[str]]) -> dict[str, Sequence[str]]:
    return {prompt: (given,) if isinstance(given, str) else given for prompt, given in wordings.items()}


class Phrasebook:
    """Words a task's prompts. A slot's wording comes first, then the task's, then the language's."""

    def __init__(self, task: Task, homophones: Mapping[str, Collection[str]] = {}) -> None:
        """`homophones` gives, for a slot, its values that sound like another. Those are spelled out."""
        data = task.lexicon.prompts
        self._slots = task.slots
        self._speaker = Speaker(task.lexicon)
        self._homophones = {name: frozenset(values) for name, values in homophones.items()}
        self._general = data["acts"] | data["wordings"] | _listed(task.prompts)
        self._own = {
            name: _listed(slot.prompts | ({"ask": slot.ask} if slot.ask else {}))
            for name, slot in task.slots.items()
        }

    def prompt(self, move: Move, previous: Reply | None = None) -> str:
        """Return the text for a move, with an apology first if the previous reply was silence or no match."""
        doubted = {one.slot for one in previous.mentions if one.trust <= INEXACT} if previous else set()
        text = self._follow_up(move, previous) or self._sentence(move, doubted)
        if previous is not None and previous.kind != "understood" and move.act != "finish":
            apology = self._say(previous.kind, None, max(0, move.attempt - 1), {})
            text = f"{apology} {text}".strip()
        return text

    def _follow_up(self, move: Move, previous: Reply | None) -> str | None:
        """Ask only for the rest of a value that the previous reply began, as "April" begins a date."""
        if not move.begun or not previous or previous.kind != "understood":
            return None
        name, slot = move.asks[0], self._slots[move.asks[0]]
        missing = [position for position, piece in enumerate(move.begun) if piece == UNHEARD]
        if all(mention.slot != name for mention in previous.mentions):
            return None
        if move.piece and list(move.piece) != missing:
            return None
        fields = {"value": self._value(name, move.begun)}
        if not slot.is_character_string:
            return self._say("ask_missing", name, 0, fields | self._piece_fields(name, missing))
        # Characters that are missing from the middle were lost, and the caller cannot know which.
        is_cut_short = not move.piece and missing == list(range(missing[0], len(move.begun)))
        return self._say("ask_rest", name, 0, fields) if is_cut_short else None

    def _piece_fields(self, name: str, piece: Sequence[int]) -> dict[str, str]:
        slot = self._slots[name]
        plural = len(piece) > 1 or slot.parts[piece[0]].plural
        return {
            "piece": slot.name_parts(piece, self._speaker),
            "is": self._speaker.pieces["are" if plural else "is"],
        }

    def _sentence(self, move: Move, doubted: Collection[str]) -> str:
        act, attempt = move.act, move.attempt
        if act in ("ask", "spell", "keypad"):
            return self._question(act, move)
        if act == "choose":
            name = move.asks[0]
            first, second = (self._value(name, option, move.piece) for option in move.options)
            return self._say(act, name, attempt, {"first": first, "second": second})
        if act in ("confirm", "ask_confirm", "relax"):
            name, parts = next(iter(move.reads.items()))
            piece = self._piece(name, move) if act == "confirm" else None
            fields = {"value": self._value(name, parts, piece, name in doubted)}
            if act == "ask_confirm":  # whose attempts are about the slot that it confirms
                fields["question"] = self._question("ask", replace(move, attempt=0))
            if piece:
                fields["piece"] = self._slots[name].name_parts(piece, self._speaker)
            return self._say("confirm_piece" if piece else act, name, attempt, fields)
        pieces, series = self._speaker.pieces, self._speaker.series
        labels = [
            fill(pieces["the_label"], {"label": self._label(name)}) for name in move.asks or self._slots
        ]
        values = [
            fill(
                pieces["labelled"],
                {"label": self._label(name), "value": self._value(name, parts, None, name in doubted)},
            )
            for name, parts in move.reads.items()
        ]
        key = "ground_nothing" if act == "ground" and not values else act
        text = self._say(key, None, attempt, {"labels": series(labels), "values": series(values)})
        return f"{text} {self._question('ask', move)}" if act == "ground" and move.asks else text

    def _question(self, act: str, move: Move) -> str:
        name = move.asks[0]
        slot, piece = self._slots[name], self._piece(name, move)
        fields = {"format": "" if piece else slot.keys_format(self._speaker)}
        if piece:
            fields |= self._piece_fields(name, piece)
        return self._say(f"{act}_piece" if piece else act, name, move.attempt, fields)

    def _piece(self, name: str, move: Move) -> range | None:
        return move.piece if len(self._slots[name].parts) > 1 else None

    def _label(self, name: str) -> str:
        return self._slots[name].label_for(name)

    def _value(self, name: str, parts: PartValues, piece: range | None = None, in_doubt: bool = False) -> str:
        if piece and len(parts) == len(piece):
            parts = (
                (UNHEARD,) * piece.start + parts + (UNHEARD,) * (len(self._slots[name].parts) - piece.stop)
            )
        elif piece:
            parts = tuple(part if index in piece else UNHEARD for index, part in enumerate(parts))
        pieces = [part for part in parts if part is not None]
        if len(pieces) < len(parts):
            return self._speaker.pieces["any"]
        slot = self._slots[name]
        text = (slot.say_in_doubt if in_doubt else slot.say)(pieces, self._speaker)
        return self._speaker.spelled(text) if parts[0] in self._homophones.get(name, ()) else text

    def _say(self, key: str, name: str | None, attempt: int, fields: Mapping[str, str]) -> str:
        wordings = self._general[key]
        if name is not None:
            wordings, fields = self._own[name].get(key, wordings), {**fields, "label": self._label(name)}
        # A spelling ends in a comma, which the wording's own punctuation may replace.
        return _COMMA_BEFORE_PUNCTUATION.sub("", fill(wordings[min(attempt, len(wordings) - 1)], fields))
