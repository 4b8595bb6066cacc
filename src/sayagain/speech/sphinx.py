"""PocketSphinx, held to each prompt's grammar. Its wheel has an American English model."""

from collections.abc import Iterator
from itertools import count, islice, product, takewhile

import numpy as np

from sayagain.errors import InputError
from sayagain.phonetics.pronounce import pronounce, read_override
from sayagain.speech.arpabet import arpabet
from sayagain.speech.automaton import END, START, arcs_of
from sayagain.speech.extra import require
from sayagain.speech.grammar import Grammar, Phrase
from sayagain.speech.telephone import RATE, Audio

MOST_PHRASES = 20_000
"""In one grammar, counting a list each time that it can occur."""
_MOST_LISTED = 4
_MOST_SEARCHES = 32
# `create_fsg` applies no language weight. Without one, short words creep in around the value; with
# PocketSphinx's usual 6.5, rivals are pruned so early that the scores tell less.
_GRAMMAR_WEIGHT = 4.5


class Sphinx:
    """Each phrase is one word of the dictionary, so that it gets a score of its own."""

    def __init__(self, language: str) -> None:
        if language.strip().lower().replace("_", "-").partition("-")[0] != "en":
            raise InputError(
                f"PocketSphinx has a model for English only, and the task's language is {language}; "
                "give your own recognizer with --recognizer module:function"
            )
        self._decoder = require("pocketsphinx", "the built-in recognizer").Decoder(
            lm=None, samprate=RATE, loglevel="FATAL"
        )
        self._words: dict[Phrase, str | None] = {}
        self._texts: dict[str, str] = {}
        self._searches: dict[Grammar, str] = {}
        self._names = map(str, count())

    def __call__(self, audio: Audio, grammar: Grammar) -> tuple[str, float] | None:
        """Return the text heard and its score, or None.

        The score is the lowest posterior of any phrase, since that of the whole hypothesis tells far less.
        """
        decoder = self._decoder
        decoder.activate_search(self._search(grammar))
        decoder.reinit_feat()  # Else the noise of one utterance colors the next.
        decoder.start_utt()
        decoder.process_raw((audio * (2**15 - 1)).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        segments = [(each.word.partition("(")[0], each.prob) for each in decoder.seg() or ()]
        heard = [(self._texts[word], score) for word, score in segments if word in self._texts]
        if not heard:
            return None
        return " ".join(text for text, _ in heard).rstrip(","), min(1.0, *(score for _, score in heard))

    def _search(self, grammar: Grammar) -> str:
        name = self._searches.pop(grammar, None)
        if name is None:
            name = self._add_search(grammar)
        self._searches[grammar] = name
        if len(self._searches) > _MOST_SEARCHES:
            self._decoder.remove_search(self._searches.pop(next(iter(self._searches))))
        return name

    def _add_search(self, grammar: Grammar) -> str:
        name, arcs = next(self._names), arcs_of(grammar.pattern)
        if len(arcs) > MOST_PHRASES:
            raise InputError(
                f"a prompt's grammar is over the limit of {MOST_PHRASES:,} phrases for PocketSphinx; set "
                "`asr.grammar: prompt`, shorten the list, or give your own recognizer with --recognizer"
            )
        transitions: list[tuple[object, ...]] = []
        for source, target, chance, phrase in arcs:
            step = source, target, chance**_GRAMMAR_WEIGHT
            if phrase is None:
                transitions.append(step)
            elif word := self._word(phrase, grammar.language):
                transitions.append((*step, word))
        self._decoder.add_fsg(name, self._decoder.create_fsg(name, START, END, transitions))
        return name

    def _word(self, phrase: Phrase, language: str) -> str | None:
        """Return the decoder's word for a phrase, adding it if it is new, or None if it has no sounds."""
        if phrase not in self._words:
            word, ways = f"phrase{len(self._words)}", list(filter(None, self._ways(phrase, language)))
            for number, phones in enumerate(dict.fromkeys(ways), 1):
                self._decoder.add_word(word if number == 1 else f"{word}({number})", phones, update=False)
            self._words[phrase], self._texts[word] = word if ways else None, phrase.text
        return self._words[phrase]

    def _ways(self, phrase: Phrase, language: str) -> Iterator[str]:
        """Yield a phrase's pronunciations: the task's own, the dictionary's, and then eSpeak's."""
        yield from (arpabet(read_override(override, language)) for override in phrase.pronunciations)
        yield from map(" ".join, islice(product(*map(self._listed, phrase.text.split())), _MOST_LISTED))
        yield arpabet(pronounce(phrase.text, language))

    def _listed(self, word: str) -> list[str]:
        word = word.lower().replace("’", "'").strip(",.?!")
        if not word.replace("'", "").isalpha():
            return []
        entries = (word if number == 1 else f"{word}({number})" for number in count(1))
        return list(takewhile(bool, map(self._decoder.lookup_word, entries)))
