"""Telling questions, checks, hesitations and the like apart in another agent's call, by word lists."""

import re
from collections.abc import Collection

from sayagain.fitting.giveaways import digits_in
from sayagain.language.lexicon import Lexicon, Phrases, Words
from sayagain.wordlists import items_of

_BETWEEN_CLAUSES = re.compile(r"[,;:.!?¿—]")
_POLITE = ("yes", "agree", "filler", "aside")
"""The roles of words that show only that one is listening."""


class Wording:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, lists = lexicon, lexicon.prompts["of_any_agent"]
        self._phrases = {
            name: Phrases((lexicon.words(phrase), name) for phrase in items_of(text))
            for name, text in lists.items()
        }
        self._words = {
            name: frozenset(word for words in phrases.meanings for word in words)
            for name, phrases in self._phrases.items()
        }
        self._examples = re.compile(
            rf"\b(?:{'|'.join(map(re.escape, items_of(lists['example'])))})[^?]*", re.IGNORECASE
        )

    def has(self, kind: str, words: Words) -> bool:
        return any(self._phrases[kind].at(words, start) for start in range(len(words)))

    def words_of(self, *kinds: str) -> frozenset[str]:
        return frozenset().union(*(self._words.get(kind, ()) for kind in kinds))

    def without_examples(self, prompt: str) -> str:
        return self._examples.sub("", prompt).strip()

    def is_open(self, sentence: str) -> bool:
        """Tell whether a sentence asks for a value. The "when" of "I'll call when it comes" does not."""
        words = self._lexicon.words(sentence)
        if self.has("request", words) or self._opens_with("asking", sentence):
            return True
        return sentence.endswith("?") and self.has("asking", words) and not self.takes_yes_or_no(sentence)

    def is_check(self, words: Words) -> bool:
        """Tell whether a question asks if something was heard right, as "all right?" does not."""
        check, approval = self._phrases["check"], self._phrases["approval"]
        return any(
            check.at(words, start)
            and not approval.at(words, start)
            and not approval.ends_at(words, start + 1)
            for start in range(len(words))
        )

    def asks_again(self, text: str) -> bool:
        return self.has("again", self._lexicon.words(text))

    def takes_yes_or_no(self, sentence: str) -> bool:
        return self._opens_with("yes_or_no", sentence)

    def is_bare(self, sentence: str, own: Collection[str]) -> bool:
        """Tell whether a sentence has nothing but some words of its own, as in "Your ZIP code, please."."""
        words = self._lexicon.words(sentence)
        return self._is_all(words, ("filler", "agree"), {*own, *self._words["lead_in"]})

    def is_backchannel(self, text: str) -> bool:
        """Tell whether a text only shows that its speaker is listening. An "oh" may be a digit."""
        words = self._lexicon.words(text)
        is_polite = bool(words) and self._is_all(words, _POLITE, (), "backchannel", "go_on")
        return is_polite and not digits_in(text, self._lexicon)

    def is_hesitation(self, text: str) -> bool:
        return self._is_all(self._lexicon.words(text), ("filler",), ())

    def invites_more(self, text: str) -> bool:
        """Tell whether a text asks for the rest of a reply, if only by echoing its digits."""
        return self.has("go_on", self._lexicon.words(text)) or not any(map(str.isalpha, text))

    def repeats(self, text: str, question: str) -> bool:
        """Tell whether a text puts a question again for want of a reply, and does not just reword it."""
        words, earlier = self._lexicon.words(text), self._lexicon.words(question)
        shared = min(len(words), len(earlier))
        return self.asks_again(text) or words[-shared:] == earlier[-shared:]

    def _opens_with(self, kind: str, sentence: str) -> bool:
        for words in map(self._lexicon.words, _BETWEEN_CLAUSES.split(sentence)):
            for start, word in enumerate(words):
                if self._phrases[kind].at(words, start):
                    return True
                if word not in self._words["lead_in"]:
                    break
        return False

    def _is_all(self, words: Words, roles: Collection[str], others: Collection[str], *kinds: str) -> bool:
        start = 0
        while start < len(words):
            ends = [end for end, role in self._lexicon.roles.all_at(words, start) if role in roles]
            ends += [self._phrases[kind].skip(words, start) for kind in kinds]
            end = max([start + (words[start] in others), *ends])
            if end == start:
                return False
            start = end
        return True
