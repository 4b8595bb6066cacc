from datetime import date

import pytest

from sayagain.inputs.listed import Value
from sayagain.language.meaning import FAINT, UNHEARD, Move
from sayagain.language.utterance import Context
from sayagain.slots.kinds import slot_from
from sayagain.talk.listener import Listener
from sayagain.task.schema import Task

TODAY = date(2026, 3, 10)  # a Tuesday


class Line:
    """Says things to a listener, and shows the reply as short text: "no, !origin=Leeds, origin=York"."""

    def __init__(self, language="en-us", **slots):
        self.task = Task(language=language, slots={name: _slot(slot) for name, slot in slots.items()})
        self.listener = Listener(self.task)

    def context(self, ask=(), reads=None, held=None, act=None, options=(), piece=None, candidates=None):
        asks, reads = (ask,) if isinstance(ask, str) else ask, reads or {}
        act = act or (
            "choose"
            if options
            else "ask_confirm"
            if asks and reads
            else "confirm"
            if reads
            else "ask"
            if asks
            else "greet"
        )
        options = tuple(self.parts({asks[0]: option})[asks[0]] for option in options)
        move = Move(act, asks, self.parts(reads), options, piece)
        return Context(move, self.parts(reads | (held or {})), TODAY, candidates or {})

    def parts(self, values):
        return {name: tuple(self.task.slots[name].split(text)) for name, text in values.items()}

    def reply(self, text, *prompt, **context):
        hypotheses = [(text, None)] if isinstance(text, str) else text
        return self.listener.understand(hypotheses, self.context(*prompt, **context))

    def hears(self, text, *prompt, **context):
        return self.show(self.reply(text, *prompt, **context))

    def keys(self, keys, *prompt, **context):
        return self.show(self.listener.read_keys(keys, self.context(*prompt, **context)))

    def show(self, reply):
        """`!` marks a denial, `*` a value with no cue to its slot, and `~` one too doubtful to accept."""
        shown = [{True: "yes", False: "no", None: ""}[reply.answer], reply.request]
        groups = {}
        for place, mention in enumerate(reply.mentions):
            if mention.trust < FAINT:
                continue
            apart = place if self.task.slots[mention.slot].type == "list" else None
            groups.setdefault((mention.slot, apart), []).append(mention)
        for (name, _), mentions in groups.items():
            slot, said = self.task.slots[name], {one.part: one.hypotheses[0][0] for one in mentions}
            texts = [said.get(index, UNHEARD) for index in range(len(slot.parts))]
            sign = "=" if all(one.trust > 0.97 and not one.shares for one in mentions) else "~"
            prefix = "!" * mentions[0].denied + "*" * (not mentions[0].marked)
            shown.append(f"{prefix}{name}{sign}{'any' if None in texts else slot.join(texts)}")
        return ", ".join(filter(None, shown))


def _slot(given):
    given = {"values": given} if isinstance(given, list) else given
    values = [Value(value=one) if isinstance(one, str) else Value(**one) for one in given.get("values", ())]
    return slot_from({**given, "values": values})


@pytest.fixture(scope="session")
def line():
    return Line
