"""Deciding which lines of a conversation may hold a sensitive value, while the call goes on.

It has only the words so far to go by. `runtime.masking` has a whole call's record, and the importer's
`Screen` has the true values, so each of them can hide less.
"""

import logging

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import FAINT, Move
from sayagain.language.numerals import numbers_at
from sayagain.language.utterance import Context
from sayagain.language.wordings import PLACEHOLDER
from sayagain.runtime.call import Call

_ANY_WORDS = "name", "text", "email", "address"
"""Kinds of slot whose value may be any word that means nothing else."""


class Redactor:
    """Hides whatever could be a sensitive value, since a line cannot be taken back once it is shown."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self.slots = call.policy.task.sensitive_slots | (call.log.mask if call.log else frozenset())
        self.slots &= frozenset(call.policy.task.slots)

    def hides_prompt(self) -> bool:
        """Tell whether the call's prompt may read out a sensitive value, whichever slot it was taken for."""
        call, move = self._call, self._call.move
        if not self.slots:
            return False
        own = call.policy.task.prompts.get(move.act, ())
        named = set(PLACEHOLDER.findall(own if isinstance(own, str) else " ".join(own)))
        # A closing move holds every value, but its words say only those that they name.
        is_selective = move.act == "finish" and "values" not in named
        read = [(name, parts) for name, parts in move.reads.items() if name in named or not is_selective]
        read += [(move.asks[0], parts) for parts in (*move.options, move.begun) if parts and move.asks]
        hosts_words = call.course.notice.text if call.course.notice else ""
        slots = {*named, *(name for name, _ in read), *(move.asks if move.offered or hosts_words else ())}
        texts = [hosts_words, *(" ".join(filter(None, parts)) for _, parts in read)]
        return not self.slots.isdisjoint(slots) or any(map(self.hides_words, texts))

    def hides_speech(self, text: str, reply: Reply | None = None) -> bool:
        """Tell whether the caller's words may hold a sensitive value. `reply` is how they were taken."""
        move = self._call.move
        if reply and self._has_sensitive_value(reply):
            return True
        is_answer_or_request = reply and (reply.answer is not None or reply.request)
        is_sensitive_prompt = not self.slots.isdisjoint([*move.asks, *move.reads])
        return (is_sensitive_prompt and not is_answer_or_request) or self.hides_words(text)

    def hides_words(self, text: str) -> bool:
        """Tell whether some words could be a sensitive slot's value, or a part of one."""
        if not self.slots or not text:
            return False
        scope = self._call.course.scope
        for name in self.slots:
            slot, context = scope.task.slots[name], Context(Move("ask", (name,)), {}, self._call.today)
            said, _ = scope.listener.exact_words(text, context)
            has_number = any(numbers_at(said, start) for start in range(len(said)))
            if (
                (has_number and not slot.is_closed_list)
                or (said.strays() and slot.type in _ANY_WORDS)
                or any(name in find.readings for find in said.finds("value"))
                or self._has_sensitive_value(scope.listener.understand([(text, None)], context))
            ):
                return True
        return False

    def log_error(self, cause: str, error: Exception) -> None:
        """Log an error, without its message if that might repeat a sensitive value."""
        details = None if self.slots else error
        logging.getLogger("sayagain").error("%s: %s", cause, type(error).__name__, exc_info=details)

    def _has_sensitive_value(self, reply: Reply) -> bool:
        heard = [mention.slot for mention in reply.mentions if mention.trust >= FAINT]
        refused = [reply.out_of_range, *reply.changes, *(wish.slot for wish in reply.unavailable)]
        return not self.slots.isdisjoint(heard + refused)
