"""Yes and no: telling a caller who agrees from one who objects, stalls or talks of something else.

A missed yes costs a turn and a false one a wrong value, so a yes must have nothing against it.
"""

from sayagain.language.utterance import Context, Cue, Find, Utterance
from sayagain.talk.clauses import Clause, clause_at, clauses_of, unaccounted
from sayagain.talk.ruling_out import is_negated

_STALLING = ("unsure", "restart", "repeat", "wait", "skip", "cancel")


def answer_in(said: Utterance, cues: list[Cue], context: Context) -> bool | None:
    """Return the caller's yes or no, or None if there is none or the prompt put nothing to them."""
    move = context.move
    if not move.reads and not move.options:
        return None
    clauses = clauses_of(said)
    finds = said.finds("yes", "agree", "no", "wrong", "neither")
    stated = [(find, says) for find in finds if (says := _says(said, find, clauses)) is not None]
    if not all(says for _, says in stated):
        # "Yes, no, wait" ends on a no. "No, that's right" could be either.
        return None if stated[-1][1] and not (said.finds("value") or _contrasts(said, clauses)) else False
    if said.finds("negation") and not (finds or said.finds("value", "any", "person", *_STALLING)):
        if clauses[0].mood == "statement" and not unaccounted(said, range(len(said)), "suits"):
            return False  # "It isn't."
    if move.act == "relax" and said.finds("any"):
        return True
    agreed = [find for find, _ in stated]
    is_plain = any(_is_plain_yes(said, find, clauses) for find in agreed)
    if changing := [clause for clause in clauses if _wants_a_change(said, clause)]:
        if move.act == "relax" or move.asks:
            return True if is_plain and move.act == "relax" else None
        # "Yes, change it" and "fine, can I change it later?" could be either.
        is_mixed = agreed and not said.finds("value") and (is_plain or changing[0].mood != "statement")
        refuses = any(clause.mood != "inquiry" for clause in changing) and not said.finds("unsure")
        return False if refuses and not is_mixed else None
    if not agreed or move.options or _hesitates(said, clauses, context, is_plain):
        return None
    if any(_reopens(said, clause, cues, context) for clause in clauses):
        return None
    return True if is_plain or _only_agrees(said, clauses) else None


def _wants_a_change(said: Utterance, clause: Clause) -> bool:
    """Tell whether a clause asks for something else: "please correct that", "could we do another day"."""
    for index in clause.words:
        end = said.skip("change", index)
        is_free = said.role(end - 1) not in ("value", "yes", "agree", "aside") and said.role(index) != "value"
        if index < end <= clause.words.stop and is_free and not is_negated(said, index):
            return True
    return False


def _says(said: Utterance, find: Find, clauses: list[Clause]) -> bool | None:
    """Return the yes or no that a phrase stands for where it is, if either."""
    negated, clause = is_negated(said, find.start), clause_at(clauses, find.start)
    is_alone = len(clause.words) == find.end - find.start
    if clause.mood == "inquiry" or (said.has("proposing", clause.words.start) and not is_alone):
        return None
    if find.role == "wrong":
        return None if negated else False
    if find.role in ("no", "neither"):
        # "There is no parking" and "yes, no sugar" are not refusals.
        qualifies = said.is_stray(find.end) and not said.pause_before(find.end)
        opens = all(said.role(index) in ("filler", "correction", "no") for index in range(find.start))
        return None if qualifies and not opens else False
    if said.role(find.end) == "negation" and not said.pause_before(find.end) and find.role == "agree":
        is_last = all(said.role(index) == "filler" for index in range(find.end + 1, clause.words.stop))
        return False if is_last else None  # "it is not"
    if negated:
        return None if said.has("certain", find.start) or clause.mood != "statement" else False
    if said.role(find.start - 1) == "no" and not said.pause_before(find.start):
        return None if said.has("unsuitable", find.start - 1) else True  # "no good"
    if said.skip("elliptical", find.start) == find.end and not _is_complete(said, find, clause):
        return None
    is_demanded = said.follows("demanding", find.start)  # "I want the right one"
    return (
        True if clause.mood == "statement" and not (is_demanded and find.start > clause.words.start) else None
    )


def _is_complete(said: Utterance, find: Find, clause: Clause) -> bool:
    """Tell whether words such as "I do" stand by themselves, unlike in "I do want a ticket"."""
    index = find.end
    while index in clause.words and said.role(index) is None and said.has("closing", index):
        index = said.skip("closing", index)
    return index not in clause.words or said.role(index) is not None or bool(clause.finds(said, "value"))


def _reopens(said: Utterance, clause: Clause, cues: list[Cue], context: Context) -> bool:
    """Tell whether a clause shows that the caller did not hear, or has not decided: "yes, which town?"."""
    free = [index for index in clause.words if said.role(index) in (None, "filler", "aside")]
    if any(said.has("checking", index) for index in free):
        return True
    if clause.mood == "statement":
        return any(said.has("whereabouts", index) for index in free) and not clause.finds(said, "value")
    if any(said.has("deferring", index) for index in free):
        return True
    read = {
        index
        for cue in cues
        if cue.names and cue.slots & context.move.reads.keys()
        for index in range(cue.start, cue.end)
    }
    rest = [index for index in clause.words if said.role(index) is None and index not in read]
    if not read.isdisjoint(free):  # "What town is it?"
        return all(said.has("topicless", index) or said.has("referring", index) for index in rest)
    is_asked = clause.mood == "inquiry" and clause.has(said, "question_word")
    return is_asked and all(said.has("topicless", index) for index in rest)


def _is_plain_yes(said: Utterance, find: Find, clauses: list[Clause]) -> bool:
    """Tell whether a phrase can only be a yes, unlike "okay" or the end of "I hope that's right"."""
    before = range(clause_at(clauses, find.start).words.start, find.start)
    return find.role == "yes" and not (find.end - find.start > 1 and unaccounted(said, before, "chatter"))


def _only_agrees(said: Utterance, clauses: list[Clause]) -> bool:
    """Tell whether an "okay" or a "right" is the answer, and not just the start of some other remark."""
    if said.finds("correction") and not said.finds("value") and said.role(len(said) - 1) == "correction":
        return False
    if clauses[-1].mood == "statement" and said.follows("trailing", len(said)):
        return False
    for clause in clauses:
        if clause.mood == "statement" and unaccounted(said, clause.words, "chatter"):
            return False
        if clause.mood == "inquiry" and clause.finds(said, "value"):  # "okay, is that Dalton in Cumbria?"
            return False
    return True


def _contrasts(said: Utterance, clauses: list[Clause]) -> bool:
    """Tell whether the caller agrees with one thing and not another: "the time is wrong, the day is fine"."""
    return bool(said.finds("wrong")) and len(clauses) > 1


def _hesitates(said: Utterance, clauses: list[Clause], context: Context, is_plain: bool) -> bool:
    """Tell whether anything in the reply holds its yes back."""
    if said.finds(*_STALLING, "wrong"):
        return True
    is_cut_short = said.follows("unfinished", len(said))
    if is_cut_short and said.role(len(said) - 1) is None and clauses[-1].mood == "statement":
        return True
    may_negate = is_plain and (said.finds("value") or context.move.asks)  # "yes, and not first class"
    for place, clause in enumerate(clauses):
        if clause.mood != "statement":
            continue
        if clause.finds(said, "negation") and not may_negate:
            return True
        for index in clause.words:
            owner = said.owners[index]
            is_free = owner is None or (owner.start == index and owner.role in ("aside", "correction", "no"))
            if is_free and said.has("reservation", index):
                return True
            if said.role(index) is None and said.has("contrast", index):
                goes_on = any(find.start > index for find in said.finds("value", "yes", "agree"))
                asks = index + 1 == clause.words.stop and clauses[place + 1 :][:1]
                if not (goes_on or (asks and asks[0].mood != "statement")):
                    return True
    return False
