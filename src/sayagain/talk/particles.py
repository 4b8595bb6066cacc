"""Words for yes and no that have another use, which only their place shows.

The Spanish "no" is also "not", and a "sí" that has lost its accent is also "if".
"""

from sayagain.language.utterance import Context, Find, Utterance, values_of

_NEGATABLE = (None, "value", "agree", "wrong", "cancel", "restart", "skip")


def settle_particles(said: Utterance, context: Context) -> None:
    """Give each such word the role that it has where it stands. Call this once the values are found."""
    for no in said.finds("no"):
        if said.skip("negating", no.start) == no.end:
            no.role = _role_of_no(said, no, context)
    for yes in said.finds("yes"):
        if said.skip("supposing", yes.start) == yes.end and context.move.reads:
            yes.role = _role_of_yes(said, yes, context)


def _role_of_yes(said: Utterance, yes: Find, context: Context) -> str:
    is_unaccented = said.tokens[yes.start].written.isascii()
    if is_unaccented and not said.pause_before(yes.end) and said.has("predicating", yes.end):
        # "Vale, si es el viernes" agrees only on a condition, while "si si es ese" just repeats itself.
        for other in said.finds("yes", "agree"):
            repeats = (
                other.end == yes.start and said.tokens[other.start].written.lower() == said.words[yes.start]
            )
            if (
                other is not yes
                and other.start != yes.end
                and not (repeats and not said.pause_before(yes.start))
            ):
                return "unsure"
    # "El día sí" is about the day alone.
    has_topic = not said.pause_before(yes.start) and said.role(yes.start - 1) in (None, "value")
    return "agree" if has_topic and len(context.move.reads) > 1 else "yes"


def _role_of_no(said: Utterance, no: Find, context: Context) -> str:
    values = said.finds("value")
    before = said.owners[no.start - 1] if not said.pause_before(no.start) else None
    topic = before if before and before.role == "value" else None
    later = next((value for value in values if value.start >= no.end), None)
    if "¿" in said.tokens[no.start].gap and (no.end == len(said) > 1 or not said.pause_before(no.end)):
        return "filler"  # "el viernes, ¿no?", "¿no puede ser el viernes?"
    if said.pause_before(no.end) or not _leads_on(said, no.end):
        return "negation" if topic and not later else "no"  # "el viernes no, gracias"
    if not (later and _only_insists(said, no.end, later.start)) or _was_read(later, context):
        return "no" if not later and _is_an_answer(said, no, context) else "negation"
    # Recognizers lose the comma of "no, es Madrid". Nobody denies a value that was never put to them.
    if topic:
        return "no" if _was_read(topic, context) else "alternative"
    corrects = context.move.reads or context.move.options or _replaces(later, context)
    return "no" if corrects and later is values[0] else "negation"


def _leads_on(said: Utterance, index: int) -> bool:
    """Tell whether the word after a no can be negated, unlike in "no gracias" or "no mejor el lunes"."""
    return said.role(index) in _NEGATABLE or (said.role(index) == "yes" and said.carries[index])


def _only_insists(said: Utterance, index: int, stop: int) -> bool:
    """Tell whether these words are only such as lead up to a correction: "es el", "he dicho"."""
    while index < stop:
        is_named = said.carries[index] and said.words[index] not in said.lexicon.carriers
        end = index + 1 if is_named else said.skip("insisting", index)
        if end == index or said.role(index) or said.pause_before(index):
            return False
        index = end
    return True


def _is_an_answer(said: Utterance, no: Find, context: Context) -> bool:
    """Tell whether a no opens the reply to a check, with nothing after it that it could turn around."""
    opens = all(said.role(index) in ("filler", "correction", "no") for index in range(no.start))
    for index in range(no.end, len(said)):
        if said.pause_before(index):
            break
        if (
            said.role(index) not in (None, "filler")
            or said.has("change", index)
            or said.has("contact", index)
        ):
            return False
    return opens and bool(context.move.reads or context.move.options)


def _was_read(value: Find, context: Context) -> bool:
    return any(_agrees(value, slot, parts) for slot, parts in context.move.reads.items())


def _replaces(value: Find, context: Context) -> bool:
    """Tell whether a value differs from what its slots hold, while the prompt asks for another slot."""
    slots = value.readings.keys() & context.held.keys()
    is_asked = not value.readings.keys().isdisjoint(context.move.asks)
    return bool(slots) and not is_asked and not any(_agrees(value, one, context.held[one]) for one in slots)


def _agrees(value: Find, slot: str, parts: tuple[str | None, ...]) -> bool:
    reading = value.readings.get(slot, ())
    return bool(reading) and all(
        one.part < len(parts) and parts[one.part] in values_of(one) for one in reading
    )
