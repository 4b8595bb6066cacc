"""What a caller asks of the agent: to repeat, to wait, to hand over, to answer a question, and so on."""

from sayagain.dialog.exchange import Request
from sayagain.language.utterance import Context, Find, Utterance
from sayagain.talk.clauses import Clause, clause_at, clauses_of, unaccounted
from sayagain.talk.ruling_out import is_negated

_MOST_STRAYS = 3
"""With more unexplained words than this, "repeat" or "skip" is part of some other remark."""
_CONTACT_REACH = 4
"""How many words before "someone" a verb such as "speak" may stand."""


def request_in(said: Utterance, context: Context) -> Request | None:
    """Return the caller's request, or None. Of several, the one that changes the call most is returned."""
    clauses = clauses_of(said)

    def asks(role: str) -> list[Find]:
        return [find for find in said.finds(role) if not is_negated(said, find.start)]

    values, is_brief = said.finds("value"), said.strays() <= _MOST_STRAYS
    if _wants_a_person(said, clauses):
        return "person"
    if asks("restart"):
        return "restart"
    if asks("cancel") and _only_cancels(said, clauses, context):
        return "cancel"
    if not values and is_brief and asks("skip"):
        return "skip"
    if not values and ((said.finds("repeat") and is_brief) or _is_only(said, "puzzled")):
        return "repeat"
    if any(not values or values[-1].start < find.start for find in asks("wait")) or _is_only(said, "halt"):
        return "wait"
    questions = [clause for clause in clauses if _is_a_question(said, clause)]
    if not values and not said.finds("yes", "agree", "no") and _wants_options(said, questions):
        return "options"
    return "question" if questions else None


def _is_only(said: Utterance, name: str) -> bool:
    """Tell whether the reply is a phrase of the grammar, said once or more, and otherwise only fillers."""
    index, found = 0, False
    while index < len(said):
        end = said.skip(name, index) if said.role(index) != "value" else index
        if end == index and said.role(index) not in ("filler", "agree", "yes"):
            return False
        index, found = max(end, index + 1), found or end > index
    return found


def _wants_a_person(said: Utterance, clauses: list[Clause]) -> bool:
    """Tell whether the caller asks for a person, unlike "for one person" or "the agent told me Leeds"."""
    vague = [
        Find(index, index + 1, "somebody")
        for index in range(len(said))
        if said.has("somebody", index) and (said.is_stray(index) or said.role(index) in ("any", "value"))
    ]
    for find in [*said.finds("person"), *vague]:
        clause = clause_at(clauses, find.start)
        before = range(max(clause.words.start, find.start - _CONTACT_REACH), find.start)
        contacts = [index for index in clause.words if said.has("contact", index)]
        if any(is_negated(said, index) for index in (find.start, *contacts)):
            continue
        if find.role == "somebody" and any(said.has("counting", index) for index in before):
            contacts = [index for index in contacts if index in before]
        if contacts:
            return True
        if clause.mood == "inquiry" or clause.finds(said, "value") or said.role(find.start) == "any":
            continue
        if any(said.has("describing", index) for index in before):  # "my manager", "I'm an agent"
            continue
        others = [index for index in unaccounted(said, clause.words, "chatter") if index != find.start]
        if find.role == "person":
            if len(others) <= (1 if find.end - find.start == 1 else _MOST_STRAYS):
                return True
        elif not (
            others or any(said.has("counting", index) or said.lookup("cardinal", index) for index in before)
        ):
            is_last = all(said.role(index) == "filler" for index in range(find.end, clause.words.stop))
            if is_last and not any(said.words[index].isdigit() for index in before):
                return True
    return False


def _only_cancels(said: Utterance, clauses: list[Clause], context: Context) -> bool:
    """Tell whether the caller gives up the call. That cannot be undone, so any other reading wins."""
    if said.finds("value", "yes", "unsure", "wait", "negation") or unaccounted(said, range(len(said))):
        return False
    for find in said.finds("cancel"):
        clause = clause_at(clauses, find.start)
        has_object = any(said.role(index) is None for index in range(find.end, clause.words.stop))
        # Before anything is collected, "I'd like to cancel" says why they rang.
        is_errand = not context.held and said.lexicon.grammar["wishing"].ends_at(said.words, find.start)
        takes_back = context.move.reads and said.skip("change", find.start) >= find.end  # "cancel that"
        if not (has_object or is_errand or takes_back or clause.mood == "inquiry"):
            return True
    return False


def _is_a_question(said: Utterance, clause: Clause) -> bool:
    """Tell whether a clause wants an answer, unlike "York?" or "could I go to York?"."""
    if clause.mood != "proposal":
        return clause.mood == "inquiry"
    if clause.has(said, "change"):
        return False
    is_worded_so = said.has("proposing", clause.words.start)
    if said.finds("value"):  # "Is there parking in York?" asks more than "York, is that possible?"
        is_apart = is_worded_so or not clause.finds(said, "value")
        return is_apart and bool(unaccounted(said, clause.words, "framing", "availability"))
    # A recognizer often puts a question mark after a name that it has misheard.
    return is_worded_so or bool(said.finds("yes", "agree") and unaccounted(said, clause.words))


def _wants_options(said: Utterance, questions: list[Clause]) -> bool:
    if any(clause.has(said, "question_word") and clause.has(said, "on_offer") for clause in questions):
        return True
    everything = Clause(range(len(said)), "statement")
    return everything.has(said, "choices") and len(unaccounted(said, everything.words, "chatter")) <= 2
