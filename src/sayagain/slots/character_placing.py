"""Where some characters belong in a number or a code: the whole of it, a piece, or a correction."""

from collections.abc import Sequence
from math import comb

from sayagain.language.meaning import BLANK, INEXACT, UNHEARD
from sayagain.language.utterance import Context, Reading, mention_of
from sayagain.slots.part import Part

PAUSED = 0.6
"""The chance that a number which is a little short was cut off at its end, and lost nothing before."""
MOST_WITH_GAPS = 0.8
"""The most trust in a character when others were lost at unknown places. The tracker holds it loosely."""
# These trusts are judgments.
_ALIGNED = INEXACT
"""For characters that are placed by how they agree with those held, or that may follow them."""
_ONE_MORE, _ONE_ALONE = 0.8, 0.7
"""For a single character, where it goes on with a value and where it begins one."""

Characters = Sequence[str]
"""Each is a string of what the character may be, likeliest first."""


class Positions:
    """Places characters in one number or code, given what the call holds and what was asked."""

    def __init__(self, name: str, parts: Sequence[Part], context: Context) -> None:
        self.name = name
        self.allowed = [part.values for part in parts]
        self.most = len(self.allowed)
        self.fewest = sum(BLANK not in values for values in self.allowed)
        self.piece = context.piece(name)
        self.asked = name in context.move.asks
        self.held = [text for text in context.holds(name) if text != BLANK]

    def at(self, start: int, characters: Characters, trust: float = 1.0, ends: bool = False) -> Reading:
        """Place characters from `start`, or return nothing if they do not fit.

        With `ends`, the value stops there.
        """
        if start < 0 or start + len(characters) > self.most:
            return ()
        mentions = []
        for index, choices in enumerate(characters, start):
            fitting = [choice for choice in choices if choice in self.allowed[index]]
            if fitting:
                mentions.append(mention_of(self.name, index, *fitting, trust=trust))
        if len(mentions) < len(characters):
            # One letter where a digit belongs is a mishearing; more means that this is something else.
            whole = self.asked and start == 0 and len(characters) == self.most > 3
            if not whole or len(mentions) < self.most - 1:
                return ()
        past_end = range(start + len(characters), self.most) if ends else ()
        return (*mentions, *(mention_of(self.name, index, BLANK, trust=trust) for index in past_end))

    def whole(self, characters: Characters) -> Reading:
        return self.at(0, characters, ends=True) if len(characters) >= self.fewest else ()

    def ending(self, characters: Characters, before_last: bool = False) -> Reading:
        if not self.held and self.fewest < self.most:
            return ()
        return self.at((len(self.held) or self.most) - len(characters) - before_last, characters)

    def expected(self, characters: Characters) -> Reading:
        """Place characters as what is due now: the parts asked for, the rest of the value, or the whole."""
        count = len(characters)
        if self.piece and count == len(self.piece):
            return self.at(self.piece.start, characters)
        span = self.piece or self._unheard()
        is_rest = span and span.stop >= max(self.fewest, len(self.held))
        if span and is_rest and self.fewest <= span.start + count <= self.most:
            starts_over = 2 * self._matches(0, characters[: span.start]) > span.start
            if count < self.fewest or not starts_over:
                rest = self.at(span.start, characters, ends=True)
                return self._after_a_pause(span.start) + rest if rest and not self.piece else rest
        if whole := self.whole(characters):
            return whole
        return self.at(span.start, characters) if span and count == len(span) else ()

    def partial(self, characters: Characters) -> Reading:
        """Place fewer characters than were expected."""
        count, unheard = len(characters), self._unheard()
        if count >= self.fewest:
            return ()
        if unheard and count < len(unheard) and not self._restarts(characters):
            return self.at(unheard.start, characters, 1.0 if count > 1 else _ONE_MORE)
        if self.piece and count < len(self.piece):
            return self.at(self.piece.start, characters, PAUSED)
        nearly_all = self._is_nearly_all(count)
        if self.held and UNHEARD not in self.held:
            aligned = self._with_gaps(characters) if nearly_all else self._best_match(characters)
            if not aligned and not self.asked and count > 1:  # it may go on after a pause
                return self.at(len(self.held), characters, _ALIGNED, ends=True)
            return aligned or (self.at(0, characters, PAUSED) if self.asked and count > 1 else ())
        if nearly_all:
            return self._with_unknown_gaps(characters)
        return self.at(0, characters, 1.0 if count > 1 else _ONE_ALONE)

    def replacing(self, old: Characters, new: Characters) -> Reading:
        """Place the correction "not five, nine", if the old characters stand in one place only."""
        starts = [start for start in range(len(self.held)) if self._matches(start, old) == len(old)]
        return self.at(starts[0], new) if len(starts) == 1 and len(old) == len(new) else ()

    def corrected(self, old: Characters, new: Characters) -> Characters:
        """Apply a correction made in the same breath: "415 555 0132, sorry, 0133".

        The new characters finish the value or replace the last ones, unless they agree more with others.
        """
        finishing, last = self.fewest - len(new), max(len(old) - len(new), 0)

        def agreement(start: int) -> int:
            return sum(first[0] == second[0] for first, second in zip(old[start:], new, strict=False))

        starts = [finishing] * (last <= finishing < len(old) < self.fewest) + [last]
        starts += [start for start in range(last) if len(new) <= 2 * agreement(start) < 2 * len(new)]
        start = max(starts, key=agreement)
        return [*old[:start], *new, *old[start + len(new) :]]

    def _is_nearly_all(self, count: int) -> bool:
        """Tell whether so many characters may be the whole value with some lost, and not just its start."""
        return self.fewest - count <= 2 and self.fewest > count > max(3, self.fewest / 2)

    def _after_a_pause(self, count: int) -> Reading:
        """Repeat the held start with full trust, now that the rest shows that nothing was lost from it."""
        if not self._is_nearly_all(count):
            return ()
        return self.at(0, [piece or "" for piece in self.held[:count]])

    def _unheard(self) -> range | None:
        """Return the first run of parts that are still missing from a value that has been begun."""
        if UNHEARD not in self.held:
            return None
        start = self.held.index(UNHEARD)
        heard = (index for index in range(start, len(self.held)) if self.held[index] != UNHEARD)
        return range(start, next(heard, len(self.held)))

    def _restarts(self, characters: Characters) -> bool:
        heard = self.held.index(UNHEARD)
        return 1 < heard == self._matches(0, characters)

    def _matches(self, start: int, characters: Characters) -> int:
        return sum(
            held is not None and held in said
            for held, said in zip(self.held[start:], characters, strict=False)
        )

    def _best_match(self, characters: Characters) -> Reading:
        """Place characters where they agree most with what is held, if that is clearly one place."""
        matches = [self._matches(start, characters) for start in range(len(self.held) - len(characters) + 1)]
        best = max(matches, default=0)
        if matches.count(best) != 1 or 2 * best < len(characters) or len(characters) < 2:
            return ()
        return self.at(matches.index(best), characters, _ALIGNED if best > 1 else PAUSED)

    def _with_gaps(self, characters: Characters) -> Reading:
        """Try each place for the lost characters, and keep those that agree most with what is held."""
        count, missing = len(characters), self.fewest - len(characters)
        cuts = [(first, second) for first in range(count + 1) for second in range(first, count + 1)]
        if missing == 1:
            cuts = [(first, count) for first in range(count + 1)]
        layouts = [
            [index + (index >= first) + (index >= second) for index in range(count)] for first, second in cuts
        ]
        scores = [
            sum(self._matches(place, [said]) for place, said in zip(layout, characters, strict=True))
            for layout in layouts
        ]
        best = [layout for layout, score in zip(layouts, scores, strict=True) if score == max(scores)]
        if 2 * max(scores) < count:
            return self._with_unknown_gaps(characters)
        # A fit with the start proves nothing: what is held may come from a hearing with the same gap.
        trust = PAUSED if list(range(count)) in best else _ALIGNED
        mentions: Reading = ()
        for index, place in enumerate(best[-1]):
            agreeing = sum(layout[index] == place for layout in best) / len(best)
            mentions += self.at(place, [characters[index]], trust * agreeing)
        return mentions

    def _with_unknown_gaps(self, characters: Characters) -> Reading:
        """Place characters from the start, trusting the later ones less, since a gap may come first."""
        missing, mentions = self.fewest - len(characters), []
        for mention in self.at(0, characters):
            gaps_all_later = comb(self.fewest - mention.part - 1, missing) / comb(self.fewest, missing)
            trust = PAUSED + (MOST_WITH_GAPS - PAUSED) * gaps_all_later
            mentions.append(mention_of(self.name, mention.part, mention.hypotheses[0][0], trust=trust))
        return tuple(mentions)
