"""Whether the small words around a value make a wish of it.

"I'd like insulin" and "I still have insulin" are both made of words that may carry a value, so their order
has to tell them apart.
"""

from sayagain.language.utterance import Cue, Find, Utterance
from sayagain.talk.clauses import Clause, clause_at, unaccounted


def is_a_wish(said: Utterance, find: Find, clauses: list[Clause], cues: list[Cue]) -> bool:
    """Tell whether a value is put forward as the one wanted. Any other needs a yes."""
    clause = clause_at(clauses, find.start)
    if any(not said.has("courtesy", aside.start) for aside in said.finds("aside")):
        return False
    if _is_left_open(said, find):
        return False
    if _is_a_limit(said, find, cues) or _is_a_likeness(said, find) or _is_asked_about(said, find, clauses):
        return False
    return clause.mood != "statement" or not (
        _is_recounted(said, find, clause) or _is_remarked_on(said, find, clause, cues)
    )


def follows(said: Utterance, name: str, find: Find) -> bool:
    """Tell whether a phrase of the grammar leads to a value, with at most an article or the like between."""
    for end in (find.start, find.start - 1):
        if end <= 0 or said.pause_before(end) or said.role(end - 1) in ("value", "filler"):
            return False
        if said.follows(name, end):
            return True
        if not said.has("determiner", end - 1):
            return False
    return False


def _is_left_open(said: Utterance, find: Find) -> bool:
    """Tell whether the reply trails off after a value: "insulin, but", "Dr. Patel who"."""
    is_last = find is said.finds("value")[-1] and said.role(len(said) - 1) is None
    return is_last and said.follows("dangling", len(said))


def _is_a_limit(said: Utterance, find: Find, cues: list[Cue]) -> bool:
    """Tell whether a value is one end of a span: "by Friday", "any day from Monday"."""
    if follows(said, "limit", find):
        return True
    has_parts = all(len(reading) > 1 for reading in find.readings.values())
    is_cued = any(
        not cue.names and cue.end <= find.start and cue.slots & find.readings.keys() for cue in cues
    )
    is_last = not any(other.start > find.start for other in said.finds("value"))
    return has_parts and is_last and not is_cued and follows(said, "onward", find)


def _is_a_likeness(said: Utterance, find: Find) -> bool:
    """Tell whether a value only describes something else: "it's like aspirin", "aspirin free"."""
    if said.role(find.end) is None and not said.pause_before(find.end) and said.has("qualifying", find.end):
        return True
    return follows(said, "likening", find) and not follows(said, "liking", find)


def _is_asked_about(said: Utterance, find: Find, clauses: list[Clause]) -> bool:
    """Tell whether a question points back at a value: "York, where is that?"."""
    return any(
        (clause.mood == "inquiry" or (clause.mood == "proposal" and clause.has(said, "qualifying")))
        and clause.words.start == find.end
        and (clause.has(said, "referring") or not unaccounted(said, clause.words, "topicless"))
        for clause in clauses
    )


def _is_recounted(said: Utterance, find: Find, clause: Clause) -> bool:
    """Tell whether a clause says how things are, were or might be: "I was taking warfarin"."""
    for index in clause.words:
        end = said.skip("recounting", index)
        if end > index and said.role(index) != "value" and not said.has("intending", end):
            return True
        if index < find.start and said.role(index) is None and said.has("supposing", index):
            return True
    return False


def _is_remarked_on(said: Utterance, find: Find, clause: Clause, cues: list[Cue]) -> bool:
    """Tell whether a value is the subject of anything but approval: "Dr. Patel is on leave"."""
    is_topic = said.has("subject", find.end) and find is said.finds("value")[-1]  # "aspirin I can buy"
    if (
        find.end not in clause.words
        or said.role(find.end)
        or not (is_topic or said.has("predicating", find.end))
    ):
        return False
    rest = range(said.skip("predicating", find.end), clause.words.stop)
    if any(cue.names and cue.start in rest and cue.slots & find.readings.keys() for cue in cues):
        return False
    return not any(
        said.role(index) in ("yes", "agree", "aside")
        or said.has("suits", index)
        or said.has("approving", index)
        for index in rest
    )
