"""Understanding: a recognizer's transcripts become a `Reply`.

Each reader offers the runs of words that it can explain, and the longest runs win. Near matches are
sought only in what is left. Then each value is given to a slot, and trusted less the more of the
utterance stays unexplained.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache

from sayagain.dialog.exchange import Reply
from sayagain.inputs.listed import Value
from sayagain.language.edit_counts import default_edits
from sayagain.language.inexact import MOST_SPANS, NearMatcher
from sayagain.language.lists import Listed, find_exact
from sayagain.language.meaning import Mention
from sayagain.language.nearness import EditModel
from sayagain.language.spelling import apply_distinctions, find_spelled
from sayagain.language.utterance import Context, Cue, Find, Utterance, mention_of, option_reading
from sayagain.language.vocabulary import ValueIndex
from sayagain.phonetics.pronounce import NO_TRANSCRIPTIONS, Transcriptions
from sayagain.slots.open import OpenSlot
from sayagain.talk import keypad
from sayagain.talk.answers import answer_in
from sayagain.talk.assigning import mentions_in
from sayagain.talk.corrections import reconciled
from sayagain.talk.cues import Cues
from sayagain.talk.details import Details
from sayagain.talk.errands import Errands
from sayagain.talk.namesakes import known_by_detail, namesakes_in_question
from sayagain.talk.nbest import chances_from, merged
from sayagain.talk.particles import settle_particles
from sayagain.talk.pooling import pooled
from sayagain.talk.ranges import Ranges
from sayagain.talk.requests import request_in, waits_in
from sayagain.talk.unlisted import leftovers_in, with_leftovers
from sayagain.task.schema import Task

MOST_CHARACTERS, MOST_WORDS = 2000, 200
"""A longer transcript, over a minute of speech, is no answer to a prompt."""
MOST_TRANSCRIPTS, _MOST_NEARLY_MATCHED = 10, 5
"""How many transcripts of an N-best list are read, and in how many near matches are sought."""
_MOST_STRAYS_IN_A_REQUEST, _MOST_WORDS_IN_A_REQUEST = 2, 7
"""Where any words are a value, a longer remark is taken as one even if it holds a request."""
_NOISE_TAGS = re.compile(r"(\s*[\[(<][^\])>]*[\])>])+\W*")
_DETAILS_KEPT = 64
_OPTIONS = ("first_option", "second_option")


class Listener:
    """Reads a task's replies. It never changes once built, so one serves many threads."""

    def __init__(self, task: Task, known: Transcriptions = NO_TRANSCRIPTIONS) -> None:
        self._lexicon = task.lexicon
        self._cues = Cues(task.slots, self._lexicon)
        self._errands = Errands(task, self._lexicon)
        self._known_words = self._cues.words | self._errands.asked_about
        sharing: dict[tuple[Value, ...], list[str]] = {}
        for name, slot in task.slots.items():
            if slot.needs_values and slot.values:
                sharing.setdefault(slot.values, []).append(name)
        self._take_slots(task)
        if sharing or self._open:
            self._edit_model = EditModel(self._lexicon, default_edits() + task.asr.edits)
        self._lists = [
            Listed(ValueIndex(values, self._lexicon, known, self._edit_model), tuple(names), frozenset())
            for values, names in sharing.items()
        ]
        self._index_of = lru_cache(_DETAILS_KEPT)(self._new_index)
        self._no_preference = {
            name: tuple(mention_of(name, index, None) for index in range(len(slot.parts)))
            for name, slot in task.slots.items()
            if task.allows_any(slot)
        }

    def _take_slots(self, task: Task) -> None:
        self._task, self._ranges = task, Ranges(task.slots)
        self._open = {name: slot for name, slot in task.slots.items() if isinstance(slot, OpenSlot)}
        self._several = frozenset(name for name, slot in self._open.items() if slot.needs_values)

    def for_options(self, task: Task, names: Collection[str]) -> "Listener":
        """Return a listener for a call's own task, in which the named slots admit the host's options.

        It still knows a list's other values, so that none of them is taken for the nearest option.
        """
        own = copy(self)
        own._take_slots(task)
        for name in (name for name in names if task.slots[name].needs_values):
            index = self._new_index(task.slots[name].values)
            own._lists = [Listed(index, (name,), frozenset()), *own._lists]
        return own

    def understand(self, hypotheses: Sequence[tuple[str, float | None]], context: Context) -> Reply:
        """Read an N-best list of transcripts with their scores, best first."""
        if not hypotheses:
            return Reply(silent=True)
        context = replace(context, preferences=frozenset(self._no_preference), several=self._several)
        details, lists = list(self._details(context)), list(self._narrowed(context))
        # A region may be a value too. The first list wins, and only a question can have asked for the region.
        lists = details + lists if context.move.asks else lists + details
        replies, spans = list[Reply](), MOST_SPANS
        for text, _ in hypotheses[:MOST_TRANSCRIPTS]:
            replies.append(self._read(text, lists, context, spans))
            # Near matches are slow, and count for little beside a transcript that names the value.
            is_near = any(mention.shares for mention in replies[-1].mentions)
            spans = int(is_near and len(replies) < _MOST_NEARLY_MATCHED)
        scores, bins = [score for _, score in hypotheses[:MOST_TRANSCRIPTS]], self._task.asr.scores
        chances = chances_from(scores)
        # Log likelihoods are no confidences, unless the task has measured what such scores mean.
        is_unmeasured = chances and not (bins and bins.edges and bins.edges[0] < 0)
        return self.pooled(
            merged(replies, [None] * len(scores) if is_unmeasured else scores, chances), context
        )

    def pooled(self, reply: Reply, context: Context) -> Reply:
        """Weigh what a reply says for each open slot with the attempts before it."""
        return pooled(reply, self._task, context, self._edit_model) if self._open else reply

    def read_keys(self, keys: str, context: Context) -> Reply:
        """Read key presses. After a confirmation, 1 is yes and 2 is no."""
        return self.pooled(keypad.read_keys(self._task, keys, context), context)

    def exact_words(self, text: str, context: Context) -> tuple[Utterance, list[Cue]]:
        """Find the values and cues that any text holds word for word, whatever it does with them."""
        said = self._exactly_read(text, self._lists, context)
        return said, self._cues.within(said)

    def _details(self, context: Context) -> Iterator[Listed]:
        """Yield a list for the namesakes that a prompt is about, in which "South" is Newton, South."""
        for name, namesakes in namesakes_in_question(self._task.slots, context.move):
            yield Listed(self._index_of(tuple(known_by_detail(namesakes))), (name,), frozenset())

    def _new_index(self, values: tuple[Value, ...]) -> ValueIndex:
        return ValueIndex(values, self._lexicon, NO_TRANSCRIPTIONS, self._edit_model)

    def _narrowed(self, context: Context) -> Iterator[Listed]:
        for listed in self._lists:
            index_of = listed.vocabulary.index_of
            if whole := tuple(slot for slot in listed.slots if slot not in context.candidates):
                yield replace(listed, slots=whole)
            for slot in listed.slots:
                if slot in context.candidates:
                    preferred = frozenset(
                        index_of[value] for value in context.candidates[slot] if value in index_of
                    )
                    yield Listed(listed.vocabulary, (slot,), preferred)

    def _read(self, text: str, lists: list[Listed], context: Context, spans: int) -> Reply:
        """Read one transcript, trying this many runs of its words as near matches."""
        said = self._exactly_read(text, lists, context)
        if not len(said):
            return Reply()
        apply_distinctions(said, lists, context)
        if answer_in(said, self._cues.within(said), context) is None:
            _claim_id(said, lists, context)
        details = Details(said, self._task.slots, self._index_of)
        details.join_to_names(self._cues.within(said))
        if not context.move.asks:
            for name, namesakes in namesakes_in_question(self._task.slots, context.move):
                details.prefer_as_regions(name, namesakes)
        leftovers = leftovers_in(said, lists, self._cues.within(said), context.move)
        matcher = NearMatcher(said, lists, context)
        if spans and request_in(said, context) in (None, "question", "wait"):
            cues = self._cues.within(said)
            _claim_best(said, matcher.finds(cues, spans))
            details.settle_near_matches(cues)
        settle_particles(said, context)
        cues = self._cues.within(said)
        answer = answer_in(said, cues, context)
        mentions = self._gathered(mentions_in(said, cues, context, answer), said, context)
        reply = Reply(answer=answer, mentions=mentions, request=request_in(said, context))
        reply = reconciled(reply, said, cues, self._task, context)
        if whole := self._as_free_text(text, said, reply, context):
            return whole
        if name := self._ranges.exceeded(said, reply, context):
            others = self._ranges.besides(name, reply, context)
            answer = False if name in context.move.reads else reply.answer
            return replace(reply, answer=answer, mentions=others, out_of_range=name)
        if spans and reply == Reply():
            return Reply(mentions=matcher.guess())
        return with_leftovers(reply, leftovers, context.move)

    def _gathered(self, mentions: list[Mention], said: Utterance, context: Context) -> tuple[Mention, ...]:
        """Have each open slot combine its own mentions, such as the items of a list."""
        kept = [mention for mention in mentions if mention.slot not in self._open]
        for name, slot in self._open.items():
            own = [mention for mention in mentions if mention.slot == name]
            is_a_pick = any(find.indirect for find in said.finds("value"))
            kept += own if is_a_pick or not own else slot.gathered(name, own, said, context)
        return tuple(kept)

    def _as_free_text(self, text: str, said: Utterance, reply: Reply, context: Context) -> Reply | None:
        """Take the whole transcript for a slot that takes any words, unless it is plainly something else."""
        move = context.move
        slot = self._open.get(move.asks[0]) if move.act in ("ask", "ask_confirm") else None
        if slot is None or not slot.takes_any_words or _says_nothing(said):
            return None
        is_other = reply.request not in (None, "question", "options") or reply.answer is False
        is_brief = said.strays() <= _MOST_STRAYS_IN_A_REQUEST
        if (is_other and is_brief) or (reply.request == "person" and len(said) <= _MOST_WORDS_IN_A_REQUEST):
            return None
        return Reply(mentions=slot.reading(move.asks[0], text))

    def _exactly_read(self, text: str, lists: list[Listed], context: Context) -> Utterance:
        """Find the phrases and values that a text holds word for word. Too long a text has no words."""
        said = Utterance(text[:MOST_CHARACTERS], self._lexicon, self._known_words)
        if len(text) > MOST_CHARACTERS or len(said) > MOST_WORDS:
            return Utterance("", self._lexicon)
        waits = list(waits_in(said))
        finds = [
            *waits,
            *self._phrases(said, context),
            *self._by_kind(said, context, waits),
            *(find for listed in lists for find in find_spelled(said, listed, context)),
            *self._exact(said, lists),
        ]
        _claim_best(said, sorted(finds, key=lambda find: _rank(find, context), reverse=True))
        return said

    def _exact(self, said: Utterance, lists: list[Listed]) -> Iterator[Find]:
        labels = (range(cue.start, cue.end) for cue in self._cues.within(said) if cue.end - cue.start > 1)
        in_label = {index for label in labels for index in label}
        for listed in lists:
            for find in find_exact(said, listed):
                # The "last" of "my last name" is no surname.
                if not (find.everyday and find.end - find.start == 1 and find.start in in_label):
                    yield find

    def _phrases(self, said: Utterance, context: Context) -> Iterator[Find]:
        move = context.move
        for start in range(len(said)):
            for end, role in self._lexicon.roles.all_at(said.words, start):
                if role != "yes" and any(map(said.pause_before, range(start + 1, end))):
                    continue  # "No, one ticket."
                if role == "wait" or (role == "cancel" and self._errands.include(said.words[start:end])):
                    continue
                if role in _OPTIONS:
                    if len(move.options) == 2 and self._picks_an_option(said, start, end):
                        readings = {move.asks[0]: option_reading(move, _OPTIONS.index(role))}
                        yield Find(start, end, readings=readings, everyday=True, indirect=True)
                elif role == "any" and self._no_preference and move.act != "relax":
                    readings = dict(self._no_preference)
                    yield Find(start, end, readings=readings, everyday=end - start == 1, indirect=True)
                elif role != "agree" or move.reads or len(said) > 1:  # else "great" may be a misheard "grey"
                    yield Find(start, end, role)

    def _picks_an_option(self, said: Utterance, start: int, end: int) -> bool:
        """Tell whether the words pick an option, unlike the "first" of "first class"."""
        names_a_slot = end < len(said) and said.words[end] in self._cues.words - self._lexicon.carriers
        return not names_a_slot and not (start > 0 and said.lookup("cardinal", start))

    def _by_kind(self, said: Utterance, context: Context, waits: list[Find]) -> Iterator[Find]:
        """Yield what each slot finds. Numbers and codes go last, since they would take a date's figures."""
        slots = self._task.slots
        expects_characters = any(slots[name].is_character_string for name in context.move.asks)
        context = replace(context, expects_characters=expects_characters)
        waiting = {index for wait in waits for index in range(wait.start, wait.end)}
        said.reserved.update(waiting)
        for name in sorted(slots, key=lambda name: slots[name].is_character_string):
            for find in slots[name].find(said, name, context):
                if waiting.issuperset(range(find.start, find.end)):
                    continue  # "One second" is not January 2.
                yield find
                if find.certain:
                    said.reserved.update(range(find.start, find.end))


def _says_nothing(said: Utterance) -> bool:
    """Tell whether a transcript is only hesitation, or what recognizers write for noise: "[BLANK_AUDIO]"."""
    small = (said.role(at) == "filler" or said.carries[at] for at in range(len(said)))
    is_known_noise = any(said.skip("no_content", start) == len(said) for start in (said.after_fillers(0), 0))
    return all(small) or is_known_noise or bool(_NOISE_TAGS.fullmatch(said.text))


def _rank(find: Find, context: Context) -> tuple[int, int]:
    """Rank a find by its length, and then by what it is.

    From the highest: a yes or no to a check, a value that the prompt is about, a stand-in such as "the first
    one", any other phrase, any other value, and surplus words.
    """
    move = context.move
    if find.role != "value":
        decides = find.role in ("yes", "no") and move.reads and not move.asks
        return find.end - find.start, 5 if decides else 0 if find.role == "surplus" else 2
    if find.indirect:
        return find.end - find.start, 3
    asked, read = (not find.readings.keys().isdisjoint(slots) for slots in (move.asks, move.reads))
    if move.options and find.everyday:  # "first" is the class only if that was one of the options
        asked = asked and (find.readings[move.asks[0]][0].hypotheses[0][0],) in move.options
    return find.end - find.start, 4 if asked or read else 1


def _claim_best(said: Utterance, finds: list[Find]) -> None:
    """Let each find claim its words in turn, if they are still free.

    Finds for the same words and different slots become one, since a cue may choose between them.
    """
    for find in finds:
        owner = said.owners[find.start]
        if not (owner and (owner.start, owner.end, owner.indirect) == (find.start, find.end, find.indirect)):
            said.claim(find)
        elif owner.readings:
            least = min(mention.trust for reading in owner.readings.values() for mention in reading)
            for slot, reading in find.readings.items():
                if max(mention.trust for mention in reading) >= least / 2:
                    owner.readings.setdefault(slot, reading)


def _claim_id(said: Utterance, lists: list[Listed], context: Context) -> None:
    """Take the whole text as a value's ID, if it is one letter for letter and names nothing on that list."""
    text = said.text.strip()
    finds = [
        Find(0, len(said), readings=listed.readings([listed.vocabulary.by_id[text]], 1.0))
        for listed in lists
        if text in listed.vocabulary.by_id and any(map(context.invites, listed.slots)) and len(said)
    ]
    named = {slot for find in said.finds("value") for slot in find.readings}
    if finds := [find for find in finds if named.isdisjoint(find.readings)]:
        said.replace(finds[0])
        _claim_best(said, finds)
