"""Finding a yes or a no that is a slot's value, and not the answer to a check."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sayagain.language.meaning import INEXACT
from sayagain.language.utterance import Context, Find, Utterance, mention_of

YES, NO = "yes", "no"
_OWN_PHRASES = ("affirming", "declining", "not_minding")
_FOR = ("yes", "agree", "affirming", "not_minding")
_AGAINST = ("no", "neither", "wrong", "negation", "declining")
_YES_OR_NO = ("yes", "no")
_STALLING = ("unsure", "skip", "repeat", "wait", "restart", "cancel")


class _Mark(NamedTuple):
    """A phrase, with its role or its list in the grammar."""

    start: int
    end: int
    role: str

    @property
    def value(self) -> str:
        return YES if self.role in _FOR else NO


def find_answers(said: Utterance, name: str, topic: Collection[str], context: Context) -> Iterator[Find]:
    """Yield the words that give the value. Unless it was asked for, they must hold a word of its `topic`."""
    move, marks = context.move, list(_marks(said, topic))
    is_stalling = any(mark.role in _STALLING for mark in marks)
    statements = [] if is_stalling else list(_statements(said, marks, topic))
    if move.asks == (name,):
        yield from _answer(
            said, name, _bearing(said, marks, statements, topic), is_stalling or bool(move.reads)
        )
    elif move.act in ("confirm", "read_back") and [*move.reads] == [name]:
        if not is_stalling:
            yield from _check(said, name, _bearing(said, marks, statements, topic), move.reads[name][0])
    else:
        yield from (_found(mark, name, mark.value, context.in_focus(name)) for mark in statements)


def _found(mark: _Mark, name: str, value: str, is_plain: bool) -> Find:
    reading = (mention_of(name, 0, value, trust=1.0 if is_plain else INEXACT),)
    return Find(mark.start, mark.end, readings={name: reading})


def _marks(said: Utterance, topic: Collection[str]) -> Iterator[_Mark]:
    index = 0
    while index < len(said):
        phrases = [(said.skip(phrase, index), phrase) for phrase in _OWN_PHRASES]
        phrases += said.lexicon.roles.all_at(said.words, index)
        whole = (one for one in phrases if not any(map(said.pause_before, range(index + 1, one[0]))))
        end, role = max(whole, key=lambda one: one[0])
        if end > index and not (end == index + 1 and said.words[index] in topic):  # "seguro" also agrees
            yield _Mark(index, end, role)
        index = max(end, index + 1)


def _statements(said: Utterance, marks: Sequence[_Mark], topic: Collection[str]) -> Iterator[_Mark]:
    """Yield what is said of the topic by name: "I do have insurance", "no texts", "the insurance is yes"."""
    end = 0
    for first in (index for index, word in enumerate(said.words) if word in topic):
        if first < end:
            continue
        end = first + 1
        while not said.pause_before(end) and said.words[end] in topic:
            end += 1
        link = said.skip("is", end)
        link = said.skip("article", link)
        after = next((one for one in marks if one.start in (end, link) and one.role in _YES_OR_NO), None)
        is_last = after and (said.pause_before(after.end) or said.carries[after.end] or link > end)
        before = _leading_to(said, marks, first, topic)
        if before:
            yield before._replace(end=end)
        elif after and (is_last or said.after_fillers(after.end) > after.end) and not said.pause_before(end):
            yield _Mark(first, after.end, "affirming" if after.value == YES else "declining")
            end = after.end


def _leading_to(said: Utterance, marks: Sequence[_Mark], first: int, topic: Collection[str]) -> _Mark | None:
    """Return the words before the topic that affirm or decline it, if only small words lie between."""
    ending, index, found = {mark.end: mark for mark in marks}, first, None
    while not said.pause_before(index):
        mark = ending.get(index)
        if mark and mark.role in _YES_OR_NO:
            is_about_it = mark.end == first or said.has("answer_link", mark.end)
            if mark.role == "no" and (said.has("negating", mark.start) and (found or is_about_it)):
                return _Mark(mark.start, first, "declining")
            if is_about_it and not found:
                return _Mark(mark.start, first, "affirming" if mark.value == YES else "declining")
            # The "sí" of "sí tengo" only stresses the verb.
            return found._replace(start=mark.start) if found and said.has("supposing", mark.start) else found
        if mark and mark.role in ("negation", "declining"):
            start = ending[mark.start].start if _is_negated_verb(said, ending.get(mark.start)) else mark.start
            return _Mark(start, first, "declining")
        if mark and mark.role in ("affirming", "not_minding"):
            found = _Mark(mark.start, first, "affirming")
        elif said.has("supposing", index - 1):
            return None
        elif not (mark and mark.role in ("filler", "any")) and not said.carries[index - 1]:
            break
        elif said.has("contrast", index - 1) or said.has("coordinating", index - 1):
            break
        index = mark.start if mark else index - 1
    return found


def _is_negated_verb(said: Utterance, mark: _Mark | None) -> bool:
    return mark is not None and mark.role in ("affirming", "agree") and not said.pause_before(mark.end)


def _bearing(
    said: Utterance, marks: Sequence[_Mark], statements: Sequence[_Mark], topic: Collection[str]
) -> list[_Mark]:
    """Return the phrases that bear on the answer. "I do not" and "not okay" are each one, and a no."""
    inside = {index for one in statements for index in range(one.start, one.end)}
    kept: list[_Mark] = []
    for mark in sorted(
        [*statements, *(one for one in marks if inside.isdisjoint(range(one.start, one.end)))]
    ):
        last = kept[-1] if kept else None
        is_close = last and not any(map(said.pause_before, range(last.end, mark.start + 1)))
        if mark.role not in (*_FOR, *_AGAINST):
            continue
        if last and is_close and last.role in ("affirming", "agree") and mark.value == NO:
            is_turned = last.role == "affirming" or mark.role == "negation"
            kept[-1:] = [mark._replace(start=last.start)] if is_turned else [last, mark]
        elif last and is_close and mark.role in ("affirming", "agree") and _negates(said, last):
            kept[-1] = _Mark(last.start, mark.end, "declining")
        else:
            kept.append(mark)
    return [mark for mark in kept if mark in statements or _stands_alone(said, mark, topic)]


def _negates(said: Utterance, mark: _Mark) -> bool:
    return mark.role == "negation" or said.skip("negating", mark.start) == mark.end


def _stands_alone(said: Utterance, mark: _Mark, topic: Collection[str]) -> bool:
    """Tell whether a phrase is the answer, and not about what follows: "not Friday", "I have a question"."""
    index = mark.end
    while mark.role in ("negation", "affirming", "wrong") and not said.pause_before(index):
        role = said.phrase_at(index)
        if role and role[1] in ("filler", "any", "first_option"):
            index = role[0]
        elif said.has("contrast", index):
            break
        elif (
            said.words[index] in said.lexicon.carriers
            or said.words[index] in topic
            or said.has("them", index)
        ):
            index += 1
        else:
            return False
    return True


def _answer(said: Utterance, name: str, marks: Sequence[_Mark], in_doubt: bool) -> Iterator[Find]:
    """Read the reply to the slot's own question."""
    yes_or_no = [mark for mark in marks if mark.role in _YES_OR_NO]
    # A polite "that's fine" often follows a no, so it decides only where nothing else does.
    telling = [mark for mark in marks if mark.role not in ("agree", "not_minding")] or marks
    if not telling or (in_doubt and not yes_or_no):
        return
    covered = {index for mark in marks for index in range(mark.start, mark.end)}
    if all(mark.role == "agree" for mark in marks) and any(
        said.is_stray(index) and not said.phrase_at(index) for index in range(marks[0].start)
    ):
        return  # "inside is fine" is no yes to sitting outside
    value = (yes_or_no or telling)[-1].value
    for index in set(range(len(said))) - covered:
        role = said.phrase_at(index)
        in_doubt |= role is not None and role[1] in ("negation", "correction") and value == YES
        in_doubt |= said.has("reservation", index) or said.has("contrast", index)
        in_doubt |= said.has("retelling", index) and said.skip("retelling", index) not in covered
    in_doubt |= any(mark.value != value for mark in telling)
    in_doubt |= any(mark.role == "not_minding" for mark in marks) and (value == NO or len(marks) == 1)
    yield from (_found(mark, name, value, not in_doubt) for mark in marks)


def _check(said: Utterance, name: str, marks: Sequence[_Mark], read: str | None) -> Iterator[Find]:
    """Read the reply to a check of the slot itself, where "no, I don't" agrees with a no.

    A bare yes or no is left to the listener.
    """
    stated = [
        mark
        for mark in marks
        if mark.role in ("affirming", "declining", "negation")
        or (mark.role in _YES_OR_NO and said.follows("retelling", mark.start))
        or (mark.role in _YES_OR_NO and marks[0].role in _YES_OR_NO and mark.value != marks[0].value)
    ]
    # "That's not right" and "no, that's right" are about the check, and not about the question.
    verdicts = [mark for mark in marks if any(said.has("verdict", at) for at in range(mark.start, mark.end))]
    stated = [mark for mark in stated if mark not in verdicts]
    if stated:
        value = stated[-1].value
    elif read == NO and len(marks) == 2 and marks[0].role == "no" and marks[1].value == YES and verdicts:
        value = NO
    else:
        return
    whole = _Mark(marks[0].start, marks[-1].end, "")
    if value == read:
        yield Find(whole.start, whole.end, "yes")
    elif marks[0].role == "no" and marks[0] not in stated:
        yield _found(whole._replace(start=marks[1].start), name, value, True)
    else:
        yield _found(whole, name, value, False)
