"""What a caller asks of the agent: to repeat, to wait, to hand over, to answer a question, and so on."""

from collections.abc import Iterator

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
    if _wants_a_person(said, clauses, context):
        return "person"
    if asks("restart"):
        return "restart"
    if asks("cancel") and _only_cancels(said, clauses, context):
        return "cancel"
    if not values and is_brief and asks("skip"):
        return "skip"
    repeats = [find for find in said.finds("repeat") if not _is_an_adjective(said, find)]
    if not values and ((repeats and is_brief) or _is_only(said, "puzzled")):
        return "repeat"
    if any(not values or values[-1].start < find.start for find in asks("wait")) or _is_only(said, "halt"):
        return "wait"
    questions = [clause for clause in clauses if _is_a_question(said, clause)]
    if not values and not said.finds("yes", "agree", "no") and _wants_options(said, questions):
        return "options"
    return "question" if questions else None


def waits_in(said: Utterance) -> Iterator[Find]:
    """Yield the runs of words that ask for time, such as "hold on a minute" and "give me two minutes"."""
    for start in range(len(said)):
        ends = [end for end, role in said.lexicon.roles.all_at(said.words, start) if role == "wait"]
        end = said.skip("a_while", start)
        if end > start and (said.pause_before(end) or said.after_fillers(end) > end):
            if said.pause_before(start) or said.follows("allowing", start):
                ends.append(end)
        for end in ends:
            if not any(map(said.pause_before, range(start + 1, end))):
                yield Find(start, said.skip("a_while", end), "wait")


def _is_an_adjective(said: Utterance, find: Find) -> bool:
    """Tell whether a word only describes the next, as in "repeat prescription"."""
    is_followed = said.is_stray(find.end) and not said.pause_before(find.end)
    return find.end - find.start == 1 and is_followed and said.words[find.end] not in said.lexicon.common


def _is_only(said: Utterance, name: str) -> bool:
    """Tell whether the reply is a phrase of the grammar, said once or more, and otherwise only fillers."""
    index, found = 0, False
    while index < len(said):
        end = said.skip(name, index) if said.role(index) not in ("value", "yes", "agree") else index
        if end == index and said.role(index) not in ("filler", "agree", "yes"):
            return False
        index, found = max(end, index + 1), found or end > index
    return found


def _wants_a_person(said: Utterance, clauses: list[Clause], context: Context) -> bool:
    vague = [
        Find(index, index + 1, "somebody")
        for index in range(len(said))
        if said.has("somebody", index) and (said.is_stray(index) or said.role(index) in ("any", "value"))
    ]
    return any(
        _is_called_for(said, find, clause_at(clauses, find.start), context)
        for find in [*said.finds("person"), *vague]
    )


def _is_called_for(said: Utterance, person: Find, clause: Clause, context: Context) -> bool:
    """Tell whether a person is asked for, unlike in "for one person" or "the agent told me Leeds"."""
    start = person.start
    before = range(max(clause.words.start, start - _CONTACT_REACH), start)
    contacts = [index for index in clause.words if said.has("contact", index)]
    is_refused = before and said.role(start - 1) == "no" and not context.move.reads
    if is_refused or any(is_negated(said, index) for index in (start, *contacts)):
        return False
    if before and said.follows("owning", start):  # "my manager"
        return False
    if person.role == "somebody" and not _may_be_staff(said, person, clause):
        return False
    is_counted = person.role == "somebody" and any(
        said.has("counting", index) or said.lookup("cardinal", index) or said.words[index].isdigit()
        for index in before
    )
    if any(index in before or not is_counted for index in contacts):
        return True
    if is_counted or said.role(start) == "any" or any(said.has("describing", index) for index in before):
        return False
    if clause.finds(said, "value", "wait") or clause.mood == "inquiry":
        return False
    if clause.mood == "proposal" and said.finds("yes", "agree"):  # "yes, is there a receptionist?"
        return False
    others = [index for index in unaccounted(said, clause.words, "chatter") if index != start]
    if person.role == "person":
        return len(others) <= (1 if person.end - start == 1 else _MOST_STRAYS)
    return not others and all(said.role(index) == "filler" for index in range(person.end, clause.words.stop))


def _may_be_staff(said: Utterance, somebody: Find, clause: Clause) -> bool:
    """Tell whether a word such as "someone" may mean one of the staff, unlike in "someone at home"."""
    has_article = said.follows("article", somebody.start)
    if said.has("nobody", somebody.start) and not has_article:
        return False
    goes_on = somebody.end in clause.words and said.role(somebody.end) is None
    is_private = clause.has(said, "private") or said.finds("wait")
    return not is_private and (not goes_on or said.has("staffing", somebody.end))


def _only_cancels(said: Utterance, clauses: list[Clause], context: Context) -> bool:
    """Tell whether the caller gives up the call. That cannot be undone, so any other reading wins."""
    if said.finds("value", "yes", "unsure", "wait", "negation") or unaccounted(said, range(len(said))):
        return False
    for find in said.finds("cancel"):
        clause = clause_at(clauses, find.start)
        has_object = any(said.role(index) is None for index in range(find.end, clause.words.stop))
        # Before anything is collected, "I'd like to cancel" says why they rang.
        is_errand = not context.held and said.follows("wishing", find.start)
        takes_back = context.move.reads and said.skip("change", find.start) >= find.end  # "cancel that"
        if not (has_object or is_errand or takes_back or clause.mood != "statement"):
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
