"""Finding the turns and cells that may hold a sensitive slot's value. A doubtful one is taken to hold it."""

from collections.abc import Mapping
from datetime import date

from sayagain.fitting.calls import values_in
from sayagain.fitting.giveaways import digits_in, gives_away
from sayagain.fitting.naming import Naming
from sayagain.fitting.near_matches import Mentions
from sayagain.language.lexicon import Lexicon
from sayagain.language.meaning import Move, PartValues
from sayagain.language.utterance import Context
from sayagain.talk.listener import MOST_CHARACTERS, MOST_WORDS

_SPARE_DIGITS = 2
"""How many more digits a reply may have than its values, as in "one moment" or with one heard twice."""


class Screen:
    """Screens one call. `secrets` are its sensitive values, where the table has them."""

    def __init__(self, naming: Naming, secrets: Mapping[str, str], today: date) -> None:
        self._naming, self._today = naming, today
        self._slots, self._lexicon = naming.task.slots, naming.task.lexicon
        self._sensitive = naming.task.sensitive_slots
        # A yes or a no shows nothing without its question.
        self._secrets = [cell for name, cell in secrets.items() if not self._slots[name].is_yes_or_no]

    def hides_value(self, text: str) -> bool:
        """Tell whether another slot's value is a secret that went to the wrong place."""
        return any(_characters(secret) == _characters(text) for secret in self._secrets)

    def hides_turn(self, move: Move, reply: str, truth: Mapping[str, PartValues]) -> bool:
        """Tell whether a turn's reply, or a wrong value that its prompt read out, may hold a secret."""
        if not self._sensitive:
            return False
        wrong = [self._text(name, parts) for name, parts in move.reads.items() if parts != truth.get(name)]
        return (
            not self._sensitive.isdisjoint((*move.asks, *move.reads))
            or not _is_read_whole(reply, self._lexicon)
            or any(gives_away(text, self._secrets, self._lexicon) for text in (reply, *wrong))
            or any(self._looks_like_secret(text) for text in wrong if text.isdigit())
            or (bool(reply) and self._may_hold_secret(move, reply, truth))
        )

    def _may_hold_secret(self, move: Move, reply: str, truth: Mapping[str, PartValues]) -> bool:
        """Judge a reply by its words alone, since a secret may be misheard or missing from the table."""
        listener, context = self._naming.listener, Context(move, move.reads, self._today)
        _, cues = listener.exact_words(reply, context)
        if any(cue.names and cue.slots <= self._sensitive for cue in cues):
            return True
        understood = listener.understand([(reply, None)], context)
        if any(mention.slot in self._sensitive for mention in understood.mentions):
            return True
        heard = {name: self._whole(name, values_in(understood)) for name in truth}
        expected = {*move.asks, *move.reads}
        explained = [name for name in truth if name in expected or heard[name] == truth[name]]
        room = sum(sum(map(str.isdigit, self._text(name, truth[name]))) for name in explained)
        digits = digits_in(reply, self._lexicon)
        if len(digits) > room + _SPARE_DIGITS:
            return True
        # In "no, 7391" only the digits have the form of a value.
        texts = (reply, digits) if digits else (reply,)
        return any(map(self._looks_like_secret, texts)) and not any(
            self._answers(name, text) for name in expected for text in texts
        )

    def _looks_like_secret(self, text: str) -> bool:
        """Tell whether a text would be a whole value of some sensitive slot."""
        names = self._sensitive - self._naming.free_texts
        return any(self._answers(name, text) for name in names if not self._slots[name].is_yes_or_no)

    def _answers(self, name: str, text: str) -> bool:
        """Tell whether a text would give a whole value, had this slot been asked for."""
        reply = self._naming.understood(text, Move("ask", (name,)), self._today)
        return bool(self._whole(name, values_in(reply)))

    def _whole(self, name: str, mentions: Mentions) -> PartValues:
        """Return the value heard for a slot, or nothing if a part of it is missing."""
        parts = [mentions.get((name, part)) for part in range(len(self._slots[name].parts))]
        return tuple(each.hypotheses[0][0] for each in parts if each) if all(parts) else ()

    def _text(self, name: str, parts: PartValues) -> str:
        return self._naming.values.text(name, parts) or ""


def _is_read_whole(reply: str, lexicon: Lexicon) -> bool:
    """Tell whether a reply is short enough for the listener, which finds nothing in a longer one."""
    return len(reply) <= MOST_CHARACTERS and len(lexicon.words(reply)) <= MOST_WORDS


def _characters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold())).lstrip("0")
