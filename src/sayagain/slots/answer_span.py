"""The words of a reply that are the answer itself, without "no, it's" before them or "thanks" after."""

from sayagain.language.utterance import Utterance

LEADING_ROLES = ("filler", "yes", "agree", "no", "wrong", "neither", "correction")
"""The roles of the phrases that may come before an answer."""


def answer_span(said: Utterance) -> tuple[int, int]:
    """Return the start and the end. A word that may be a character, such as "oh" or "I", stays inside."""
    start = index = 0
    while index < len(said):
        role = said.phrase_at(index)
        introduced = said.skip("introducing", index)
        if introduced > index and introduced >= (role[0] if role else 0):
            start = index = introduced
        elif role and role[1] in LEADING_ROLES and not _may_be_a_character(said, index, role[0]):
            start = index = role[0]
        elif said.carries[index] and len(said.words[index]) > 1:
            index += 1
            start = start if said.words[index - 1] in said.lexicon.carriers else index  # a word of the label
        else:
            break
    end = len(said)
    for index in reversed(range(start + 1, len(said))):
        role = said.phrase_at(index)
        if role and role[0] == end and role[1] == "filler" and not _may_be_a_character(said, index, end):
            end = index
    return start, end


def _may_be_a_character(said: Utterance, start: int, end: int) -> bool:
    """Tell whether a phrase such as "oh" or "er" may be a part of a number or a spelling."""
    token = said.tokens[start]
    if end > start + 1 or (said.pause_before(end) and end < len(said)):
        return False
    if end < len(said) and not said.tokens[end].gap:  # the EH of EH12
        return True
    return bool(said.lookup("like_digit", start)) or (token.written.isupper() and not said.text.isupper())
