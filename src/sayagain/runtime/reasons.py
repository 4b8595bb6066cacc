"""Why the policy made a move, in a sentence or two. It names no value, so any log may hold it."""

from collections.abc import Sequence

from sayagain.acts import ACCEPT
from sayagain.dialog.action import Action
from sayagain.language.meaning import Move
from sayagain.runtime.engine import Engine

ASKED_FOR_A_PERSON = "The caller asked for a person."
CANCELLED = "The caller cancelled the call."
PUT_AGAIN = {
    "repeat": "The caller asked to hear it again.",
    "wait": "The caller asked for a moment.",
    "question": "The caller asked a question, and gave no answer.",
    "options": "The caller asked what there is to choose from.",
    "skip": "The caller asked to skip this, but an answer is needed.",
    "changes": "The caller objected to a known value, and gave no answer.",
}
"""Why a prompt is put again after a reply that was only this request."""
WAITED_TOO_LONG = "The caller has asked for a moment too often."
PICKED = "The caller pointed at an option without saying it, so it needs a yes."
REJECTED = "The host rejected the value for {}."
UNAVAILABLE = "The caller has not given a value for {} that is available."
SHARED_NAME = "Several values for {} have the name that the caller gave."
NONE_LEFT = "The host has rejected every option for {}."
IDENTIFYING = "The caller is not yet identified, and {} may help."
NOT_IDENTIFIED = "The caller could not be identified."
AS_SAVED = "The saved call had come to this."
HUNG_UP = "The caller hung up."


def explain(engine: Engine, passed: Sequence[Action]) -> str:
    """Give the reason for the current move. `passed` holds the silent actions on the way to it."""
    names, move = engine.names, engine.move
    facts = _Facts(engine)
    accepted = [names.slots[action.slot] for action in passed if action.act == ACCEPT]
    accepted = [name for name in accepted if move.act == "finish" or name not in move.reads]
    opening = (
        f"Accepted {', '.join(f'{name} ({facts.chance(name)})' for name in accepted)}. " if accepted else ""
    )
    if move.act == "ask" and move.asks == engine.blamed[:1]:
        return f"The caller said that the value for {move.asks[0]} is wrong."
    if move.act == "ask" and move.asks[0] in engine.begun:
        return f"The caller gave only a part of the value for {move.asks[0]}."
    return opening + facts.behind(move)


def _percent(probability: float) -> str:
    if probability > 0.999:
        return "over 99.9%"
    return f"{probability:.1%}" if probability > 0.99 else f"{probability:.0%}"


class _Facts:
    """Puts what the tracker believes into sentences."""

    def __init__(self, engine: Engine) -> None:
        self._names, self._form = engine.names, engine.model.form
        self._call, self._slots = engine.belief.call, engine.belief.slots

    def chance(self, name: str) -> str:
        return _percent(self._slots["probability"][self._names.slots.index(name)])

    def _held(self, name: str) -> str:
        return f"The value for {name} is {self.chance(name)} likely"

    def _among(self, members: int, name: str) -> bool:
        return name in self._names.slots_in(members)

    def behind(self, move: Move) -> str:
        match move.act:
            case "greet":
                return "The caller may give several values at once."
            case "ask" | "spell" | "keypad":
                return self._asking(move)
            case "ask_open":
                return f"Nothing is held for {', '.join(move.asks)}, and one question may fill several."
            case "confirm":
                return self._doubt(next(iter(move.reads)))
            case "ask_confirm":
                name = next(iter(move.reads))
                return f"{self._held(name)}, so it is checked while asking for {move.asks[0]}."
            case "read_back":
                return f"One answer can check every value. {self._doubt(min(move.reads, key=self._standing))}"
            case "choose":
                second = self._slots["runner_up_probability"][self._names.slots.index(move.asks[0])]
                return f"{self._held(move.asks[0])}, and another is {_percent(second)}."
            case "ground":
                return f"The chance that the caller has lost track is {_percent(self._call.lost_place)}."
            case "relax":
                return f"No record matches, and dropping {next(iter(move.reads))} may give one."
            case "finish":
                return self._finishing(move)
        return self._transferring()

    def _standing(self, name: str) -> tuple[bool, float]:
        """Rank a slot, lowest for the one that most needs a yes."""
        needs_yes = self._call.disputed | self._form.must_confirm & ~self._call.confirmed
        return not self._among(needs_yes, name), self._slots["probability"][self._names.slots.index(name)]

    def _asking(self, move: Move) -> str:
        name = move.asks[0]
        if self._among(self._call.held, name):
            state = self._held(name)
            state += ", and the doubt lies in one piece" if move.piece or move.about else ""
        elif self._form.is_search:
            state = f"Asking for {name} narrows the {self._call.matches:,} matching records"
        else:
            state = f"No value is held for {name}"
        way = {"spell": "spelling", "keypad": "the keypad"}.get(move.act)
        return f"{state}, and {way} is surer than speech." if way else f"{state}."

    def _doubt(self, name: str) -> str:
        chance = self._held(name)
        if self._among(self._call.disputed, name):
            return f'{chance}, and the caller\'s "no" may have been about it.'
        if self._among(self._form.must_confirm & ~self._call.confirmed, name):
            return f"{chance}, and the task says that it must be confirmed."
        if self._call.queried and not self._call.matches:
            return f"{chance}, and no record matches."
        return f"{chance}, and the policy wants a yes for it."

    def _finishing(self, move: Move) -> str:
        right = _percent(
            self._slots["probability"][[self._names.slots.index(name) for name in move.reads]].prod()
        )
        found = "The search has its matches" if self._form.is_search else "Every required slot has a value"
        return f"{found}, and the chance that all values are right is {right}."

    def _transferring(self) -> str:
        call = self._call
        if call.turns >= self._form.max_turns:
            return f"The limit of {self._form.max_turns} turns was reached."
        if call.misses >= self._form.max_misses:
            return "Too many replies in a row were silent or not understood."
        if stalled := self._names.slots_in(call.stalled & ~call.accepted):
            return f"The prompts about {stalled[0]} are getting nowhere."
        if call.queried and not call.matches:
            return "No record matches, and no wish is left to drop."
        unlisted = self._slots["unlisted_probability"]
        if unlisted.max() >= 0.5:
            name = self._names.slots[unlisted.argmax()]
            is_open = self._names.is_open(self._names.parts[name][0])
            cause = "cannot be recognized" if is_open else "is not on the list"
            return f"It is {_percent(unlisted.max())} likely that the caller's {name} {cause}."
        unsettled = self._names.slots_in((call.required | call.held) & ~call.accepted)
        about = f" to settle {', '.join(unsettled)}" if unsettled else ""
        return f"After {call.turns} turns, the policy expects more from a person than from prompts{about}."
