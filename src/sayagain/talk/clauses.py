"""The clauses of a reply, and whether each states, proposes or inquires.

"Could I go to York?" proposes York, while "Is York far?" only inquires about it. Many recognizers write no
punctuation, so a question also begins wherever its opening words do.
"""

from typing import Literal, NamedTuple

from sayagain.language.utterance import Find, Utterance

Mood = Literal["statement", "proposal", "inquiry"]


class Clause(NamedTuple):
    words: range
    mood: Mood

    def finds(self, said: Utterance, *roles: str) -> list[Find]:
        return [find for find in said.finds(*roles) if find.start in self.words]

    def has(self, said: Utterance, name: str) -> bool:
        """Tell whether the clause holds a phrase of the grammar that is no part of a value."""
        return any(said.has(name, index) and said.role(index) != "value" for index in self.words)


def clauses_of(said: Utterance) -> list[Clause]:
    """Cut a reply at its pauses and where a question begins. No cut falls inside a find."""
    starts: list[tuple[int, Mood | None]] = []
    for index, owner in enumerate(said.owners):
        if owner and owner.start < index:
            continue
        opens = index == 0 or _breaks_before(said, index)
        if opens or starts[-1][1] is None:
            mood = _opening(said, index, opens)
            if opens or mood:
                starts.append((index, mood))
    clauses: list[Clause] = []
    for (start, mood), (stop, _) in zip(starts, [*starts[1:], (len(said), None)], strict=False):
        clause = Clause(range(start, stop), mood or "statement")
        if mood == "proposal" and clause.has(said, "informing"):
            mood = "inquiry"
        if mood == "inquiry" and clause.has(said, "availability") and said.finds("value"):
            mood = "proposal"
        if mood is None and "?" in _gap_before(said, stop):
            mood = "proposal"
        if (
            clauses
            and clause.mood == "statement"
            and _goes_on(said, clause)
            and clauses[-1].mood == "inquiry"
        ):
            mood = "inquiry"
        clauses.append(clause._replace(mood=mood or "statement"))
    return clauses


def clause_at(clauses: list[Clause], index: int) -> Clause:
    """Return the clause that holds a word."""
    return next(clause for clause in clauses if index in clause.words)


def unaccounted(said: Utterance, words: range, *harmless: str) -> list[int]:
    """Return the places of the words that nothing explains, and that are in none of the named lists."""
    places, covered = [], 0
    for index in words:
        if said.owners[index] is None:
            names = (*harmless, "suits") if said.role(index - 1) == "negation" else harmless
            covered = max(covered, 0, *(said.skip(name, index) for name in names))
            if index >= covered and said.is_stray(index):
                places.append(index)
    return places


def _gap_before(said: Utterance, index: int) -> str:
    return said.tokens[index].gap if index < len(said) else said.text.rstrip()[-1:]


def _breaks_before(said: Utterance, index: int) -> bool:
    """Tell whether punctuation ends a clause here, which the full stop of "Dr. Patel" does not."""
    return said.pause_before(index) and not said.has("title", index - 1)


def _opening(said: Utterance, index: int, opens_clause: bool) -> Mood | None:
    """Return the mood of the question that begins at this word, if one does."""
    if said.role(index) not in (None, "aside") or index + 1 == len(said):
        return None
    if not opens_clause and said.role(index - 1) is None and said.has("embedding", index - 1):
        return None  # "that is it", "the place where"
    if said.has("proposing", index):
        return "proposal"
    if said.has("inquiring", index):
        return "inquiry"
    if (after := said.skip("question_word", index)) > index:
        is_relative = said.has("subject", after) or said.pause_before(after)  # "what I want is York"
        return None if is_relative else "inquiry"
    if not said.has("auxiliary", index) or said.role(index + 1) in ("yes", "agree"):
        return None
    if not opens_clause:
        return "inquiry" if said.role(index - 1) in ("yes", "agree") and len(said) - index > 2 else None
    # A transcript that lost its first words may begin "is York".
    ends = (_gap_before(said, place) for place in range(index + 1, len(said) + 1))
    is_asked = "?" in next((gap for gap in ends if "?" in gap or "!" in gap), "")
    start = max(said.skip("determiner", index + 1), said.skip("owning", index + 1))
    subject = said.owners[index + 1] or (said.owners[start] if start < len(said) else None)
    if subject and subject.role == "value" and not said.pause_before(subject.end):
        is_asked |= said.role(subject.end) in (None, "agree")  # "does warfarin cause bleeding"
    is_answered = any(said.role(place) in ("yes", "agree") for place in range(index))
    return "inquiry" if is_asked or is_answered else None


def _goes_on(said: Utterance, clause: Clause) -> bool:
    """Tell whether a clause only adds to the one before: "what is the price, the address and the time"."""
    start = clause.words.start
    is_bare = all(said.role(index) in (None, "filler") for index in clause.words)
    return is_bare and "," in said.tokens[start].gap and not said.has("subject", start)
