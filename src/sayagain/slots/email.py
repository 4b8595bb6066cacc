"""An email address, in lower case."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from email_validator import EmailNotValidError, validate_email
from rapidfuzz.distance import Indel

from sayagain.inputs.fields import Clarity, Probability
from sayagain.language.lexicon import Lexicon, Words
from sayagain.language.meaning import INEXACT, UNHEARD, Attempt
from sayagain.language.nearness import EditModel
from sayagain.language.speaking import Speaker, fill
from sayagain.language.utterance import Context, Find, Utterance, doubted
from sayagain.slots.answer_span import answer_span
from sayagain.slots.email_correcting import corrected, respelled
from sayagain.slots.email_domains import EXAMPLE_DOMAINS, is_an_ending, known_domains
from sayagain.slots.email_reading import (
    SAME_WORD,
    HeardEmail,
    addresses_in,
    heard_text,
    local_part,
)
from sayagain.slots.email_weighing import likely_domains, side_of
from sayagain.slots.email_words import SIGNS, Fragment, fragments_in
from sayagain.slots.name_frequencies import first_names, last_names
from sayagain.slots.name_words import hints_in
from sayagain.slots.open import NEGLIGIBLE, OpenSlot, Weighed, most_doubtful
from sayagain.slots.slot import SecondMethod
from sayagain.slots.word_weighing import characters_of, likely_words

LOCAL_PART, DOMAIN = "local_part", "domain"
_SAYABLE = re.compile(r"[a-z0-9._+'-]{1,64}@[a-z0-9.-]{1,120}")
"""The standard allows more characters, but providers do not give them out."""
_SHAPES = (
    "{first}.{last}",
    "{first}{last}",
    "{first}{last}{number}",
    "{first[0]}{last}",
    "{first}_{last}{number}",
)
"""The forms of the addresses that simulated callers have."""
_SAID_WHOLE = ("co", "me")
"""The labels of two letters that are read as words, where others are spelled."""
_ALL_IF_ASKED, _ALL_OTHERWISE = 0.5, 0.8
"""Words that are this long, relative to the held local part, replace it whole and do not correct it."""
_SIGN_NAMES = {sign: name for name, sign in SIGNS.items()}
_NOT_AN_ADDRESS = (
    "unsure",
    "skip",
    "repeat",
    "wait",
    "restart",
    "cancel",
    "person",
    "negation",
    "any",
    "aside",
)


class EmailSlot(OpenSlot):
    clarity: Clarity | None = (0.08, 0.2, 0.5, 0.16, 0.06, 0.0)
    never_heard: Probability = 0.04

    usual_error = 0.15

    def standard(self, text: str) -> str | None:
        text = text.strip().lower()
        if not _SAYABLE.fullmatch(text):
            return None
        try:
            validate_email(text, check_deliverability=False)
        except EmailNotValidError:
            return None
        return text

    def key(self, text: str) -> str:
        return text.strip().casefold()

    def example(self, rng: Random) -> str:
        first, last = first_names(self.lexicon).draw(rng), last_names(self.lexicon).draw(rng)
        local = rng.choice(_SHAPES).format(first=first, last=last, number=rng.randint(1, 99))
        return f"{local}@{rng.choice(EXAMPLE_DOMAINS)}"

    @property
    def second_method(self) -> SecondMethod:
        return "spell"

    def nouns(self, name: str, lexicon: Lexicon) -> list[Words]:
        return [*super().nouns(name, lexicon), *lexicon.grammar["email_noun"].meanings]

    def say_value(self, value: str, speaker: Speaker) -> str:
        """Spell all but a well-known domain, since no caller can check an address by its sound."""
        local, _, domain = value.partition("@")
        labels = domain.split(".")
        is_known = domain in known_domains(speaker.lexicon)
        words = [
            label
            if label in _SAID_WHOLE or (len(label) > 2 and (is_known or (place and is_an_ending(label))))
            else _spelled(label, speaker)
            for place, label in enumerate(labels)
        ]
        said = f" {speaker.pieces['dot']} ".join(words)
        fields = {"local": _spelled(local, speaker), "domain": said}
        return fill(speaker.pieces["email"], fields) if local and domain else fields["local"] or said

    def find(self, said: Utterance, name: str, context: Context) -> Iterator[Find]:
        in_focus, (_, hinting) = context.in_focus(name), hints_in(said)
        fragments = [each for each in fragments_in(said) if each.start not in hinting or each.is_written]
        held = _held(name, context)
        is_invited = in_focus or said.has_anywhere("email_noun")
        if found := list(addresses_in(said, fragments, in_focus)):
            address = self._with_afterthoughts(said, fragments, found[-1])
            if address.local or (is_invited and (held or in_focus)):
                yield self._found(name, address._replace(start=found[0].start), context, is_certain=True)
        elif in_focus or (held and is_invited):
            yield from self._one_side(said, fragments, name, context, held)

    def weigh(self, attempts: Sequence[Attempt], edit_model: EditModel) -> Weighed:
        locals_ = likely_words(side_of(attempts, 0), edit_model)
        domains = likely_domains(side_of(attempts, 1), edit_model)
        if not locals_ or not domains:
            best = max(locals_ or domains, key=(locals_ or domains).__getitem__, default="")
            return Weighed({}, DOMAIN, best) if locals_ else Weighed({}, LOCAL_PART, best and f"@{best}")
        shares = {
            value: of_local * of_domain
            for local, of_local in locals_.items()
            for domain, of_domain in domains.items()
            if of_local * of_domain > NEGLIGIBLE and (value := self.standard(f"{local}@{domain}"))
        }
        doubts = {LOCAL_PART: 1 - max(locals_.values()), DOMAIN: 1 - max(domains.values())}
        return Weighed(shares, most_doubtful(doubts))

    def _found(self, name: str, address: HeardEmail, context: Context, is_certain: bool = False) -> Find:
        local, attempts = address.local, context.attempts.get(name, ())
        if local and attempts and attempts[-1].is_partial and attempts[-1].doubtful == DOMAIN:
            # The recognizer may have ended the turn at a pause, so that this is the rest.
            begun = attempts[-1].texts[0].partition("@")[0]
            start = characters_of(local)[: len(characters_of(begun))]
            if Indel.normalized_similarity(start, characters_of(begun)) < SAME_WORD:
                reading = self.reading(name, f"{begun} {local}@{address.domain}", UNHEARD, replaces=True)
                return Find(address.start, address.end, readings={name: doubted(reading, INEXACT)})
        text = f"{local}@{address.domain}"
        piece = "" if local and address.domain else LOCAL_PART if local else DOMAIN
        reading = self.reading(name, text, self.standard(characters_of(text)) or UNHEARD, piece=piece)
        readings = {name: doubted(reading, 1.0 if address.is_plain else INEXACT)}
        return Find(address.start, address.end, readings=readings, certain=is_certain and bool(local))

    def _with_afterthoughts(
        self, said: Utterance, fragments: Sequence[Fragment], address: HeardEmail
    ) -> HeardEmail:
        """Apply what is said beside an address: "that's J O N", "with an H"."""
        if not address.local:
            return address
        after, (_, hinting) = [each for each in fragments if each.start >= address.end], hints_in(said)
        if hinting and (ways := corrected(said, (), address.local)):
            return address._replace(local=ways[0], end=max(address.end, max(hinting) + 1), is_plain=False)
        is_spelled = sum(each.text.isupper() for each in after) > 1
        if is_spelled and (letters := local_part(said, after, True)):
            if local := respelled(address.local, heard_text(said, letters), said.lexicon):
                return address._replace(local=local, end=letters[-1].end)
        return address

    def _one_side(
        self, said: Utterance, fragments: Sequence[Fragment], name: str, context: Context, held: str
    ) -> Iterator[Find]:
        """Read words with no at sign as a correction, as the side that was asked for, or as a beginning."""
        start, end = answer_span(said)
        local, _, domain = held.partition("@")
        if ways := corrected(said, fragments, local) if local else []:
            yield self._correction(name, start, end, [f"{way}@{domain}" for way in ways])
            return
        given = [each for each in fragments if start <= each.start and each.end <= end]
        ends_with_at = bool(given) and given[-1].text == "@"
        given = list(local_part(said, given[: len(given) - ends_with_at], True))
        if not given or not _may_be_an_address(said, given):
            return
        text, about, start = heard_text(said, given), context.about(name), given[0].start
        # A caller who was asked for the address gives all of a side, however badly it was heard before.
        share = _ALL_IF_ASKED if name in context.move.asks else _ALL_OTHERWISE
        is_all = len(characters_of(text)) >= share * len(characters_of(local))
        if text.startswith(". ") and domain:  # "no, dot org"
            yield self._correction(name, start, end, [f"{local}@{domain.partition('.')[0]}{text}"])
        elif about == DOMAIN and "." in text and is_an_ending(characters_of(text).rpartition(".")[2]):
            yield self._found(name, HeardEmail(start, end, "", text), context)
        elif local and domain and (changed := respelled(local, text, said.lexicon)):
            if changed == text or is_all:
                yield self._found(name, HeardEmail(start, end, text, ""), context)
            else:
                yield self._correction(name, start, end, [f"{changed}@{domain}"])
        elif local and domain and (changed := respelled(domain, text, said.lexicon)):
            yield self._correction(name, start, end, [f"{local}@{changed}"])
        elif about == LOCAL_PART or (ends_with_at or _looks_like_an_address(said, given)):
            if name in context.move.asks or not any(each.is_word for each in given):
                yield self._found(
                    name, HeardEmail(start, end, text, "", is_plain=not held or bool(about)), context
                )

    def _correction(self, name: str, start: int, end: int, texts: Sequence[str]) -> Find:
        """Make a find of the held address as corrected. Where the correction belongs is our guess."""
        reading = self.reading(name, dict.fromkeys(texts, 1.0), UNHEARD, replaces=True)
        return Find(start, end, readings={name: doubted(reading, INEXACT)})


def _held(name: str, context: Context) -> str:
    """Return the address that the caller may be correcting, with each side in the words that gave it."""
    value = next(iter(context.move.reads.get(name) or context.holds(name)), None) or ""
    sides = []
    for side, own in enumerate(value.partition("@")[::2]):
        heard = [each.texts[0] for each in side_of(context.attempts.get(name, ()), side)][::-1]
        sides.append(next((text for text in heard if not own or characters_of(text) == own), own))
    return "@".join(sides) if any(sides) else ""


def _may_be_an_address(said: Utterance, fragments: Sequence[Fragment]) -> bool:
    """Tell whether some words may be part of an address, and are no request or small talk."""
    words = [each for each in fragments if each.is_word and not each.is_written]
    roles = (said.phrase_at(each.start) for each in words)
    if any(role and role[1] in _NOT_AN_ADDRESS for role in roles):
        return False
    is_small = [said.carries[each.start] or said.phrase_at(each.start) for each in fragments]
    return len(words) <= 4 and not (words and all(is_small))


def _looks_like_an_address(said: Utterance, fragments: Sequence[Fragment]) -> bool:
    """Tell whether some words are spelled, have a sign among them, or are all names."""
    words = [each.text for each in fragments if each.is_word]
    lists = first_names(said.lexicon), last_names(said.lexicon)
    are_names = all(
        word not in said.lexicon.common and any(word in each.shares for each in lists) for word in words
    )
    has_letters = sum(len(each.text) for each in fragments if each.text.isupper()) > 2
    return has_letters or (bool(words) and (are_names or any(each.is_sign for each in fragments)))


def _spelled(text: str, speaker: Speaker) -> str:
    """Spell a text, with a pause around each sign and each number."""
    runs = re.findall("[a-z]+|[0-9]+|.", text)
    return ", ".join(
        speaker.pieces[_SIGN_NAMES[run]] if run in _SIGN_NAMES else " ".join(run.upper()) for run in runs
    )
