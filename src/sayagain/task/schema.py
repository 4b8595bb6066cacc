"""The task file's keys and defaults. A loaded `Task` holds its values inline, so it needs no other file."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain, pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from sayagain.acts import ActName
from sayagain.inputs import limits
from sayagain.inputs.fields import (
    Amount,
    ByCount,
    Cell,
    Clarity,
    Columns,
    Cost,
    FileName,
    Name,
    Payoff,
    Probability,
    Section,
    Texts,
    Wording,
    check_shares,
)
from sayagain.inputs.problems import Problem
from sayagain.inputs.text import quoted
from sayagain.language.edit_counts import Edits
from sayagain.language.lexicon import Lexicon, lexicon_for
from sayagain.slots.kinds import slot_from
from sayagain.slots.slot import Slot
from sayagain.task.fitted import Fitted
from sayagain.wordlists import WordLists

FORM_ACTS: tuple[ActName, ...] = ("greet", "ask", "confirm", "ask_confirm", "read_back", "choose")
SEARCH_ACTS: tuple[ActName, ...] = (*FORM_ACTS, "ask_open", "query", "relax")


_AnyKindOfSlot = Annotated[SerializeAsAny[Slot], BeforeValidator(slot_from)]


def slots_by_name(data: Any) -> dict[str, Any]:
    """Spell out `slots` given as a list of names."""
    if not isinstance(data, dict | list | tuple):
        raise Problem("expected each slot's name with its keys, or a list of names")
    if len(data) > limits.SLOTS:
        raise Problem(f"more slots than the limit of {limits.SLOTS}")
    for position, name in enumerate(data):
        if not isinstance(name, str):
            raise Problem(
                "expected a name; to give slots keys, write `name:` with no dash before it", position
            )
        if name in list(data)[:position]:
            raise Problem(f"the slot {quoted(name)} is given twice", position)
    return data if isinstance(data, dict) else {name: {} for name in data}


class Scores(Section):
    """What scores mean: how right and wrong results spread over bins of the score."""

    edges: tuple[float, ...] = Field(max_length=limits.SCORE_EDGES)
    """The scores between bins, rising. At most 11."""
    right: tuple[Probability, ...]
    wrong: tuple[Probability, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(lower >= upper for lower, upper in pairwise(self.edges)):
            raise Problem("each edge must be above the one before", "edges")
        for key, shares in (("right", self.right), ("wrong", self.wrong)):
            if len(shares) != (bins := len(self.edges) + 1):
                raise Problem(f"the edges make {bins} bins, but there are {len(shares)} shares", key)
            check_shares(shares, key)
        return self


class AnswerErrors(Section):
    flipped: Probability = 0.02
    lost: Probability = 0.04

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.flipped + self.lost > 1:
            raise Problem(f"flipped and lost add up to {self.flipped + self.lost:g}, which is above 1")
        return self


class Answers(Section):
    """How the recognizer treats yes and no."""

    said_yes: AnswerErrors = AnswerErrors.with_defaults()
    said_no: AnswerErrors = AnswerErrors.with_defaults()
    repeat: Probability | None = None
    """Overrides `asr.repeat`."""
    scores: Scores | None = None
    """Overrides `asr.scores`."""


Triple = tuple[Probability, Probability, Probability]


class Levels(Section):
    """Young's statistics, each running low, medium, high."""

    error: Triple
    """P(err|l)."""
    ask: Triple
    """P(l|a). The other acts default to this."""
    ask_again: Triple | None = None
    confirm: Triple | None = None
    ask_confirm: Triple | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, shares in self:
            if key != "error" and shares is not None:
                check_shares(shares, key)
        return self


class EntryErrors(Section):
    """Errors of spelling or of the keypad, for each letter or key."""

    error_rate: Probability
    lost: Probability = 0.5
    repeat: Probability = 0.0
    seconds: Amount


class SpellErrors(EntryErrors):
    error_rate: Probability = 0.01
    repeat: Probability = 0.2
    seconds: Amount = 0.7
    clarity: Clarity | None = None
    """As a slot's `clarity`, for listed values that are spelled."""


class KeypadErrors(EntryErrors):
    error_rate: Probability = 0.005
    seconds: Amount = 0.6


class Asr(Section):
    error_rate: Probability = 0.15
    """The share of values lost or substituted on a first try, for a typical list of 50 names."""
    channel: Literal["phonetic", "clusters", "perplexity", "flat"] = "phonetic"
    lost: Probability = 0.5
    """The share of errors that are losses, not substitutions."""
    inserted: Probability = 0.02
    """The chance, each turn, of hearing a value that was not said."""
    repeat: Probability = 0.35
    """The chance that the same words give the previous result."""
    repeat_memory: int = Field(default=1, ge=1, le=limits.REPEAT_MEMORY)
    """How many of a value's earlier results may come back. Each has the odds that `repeat` gives one."""
    score_repeat: Probability = 0.5
    """The chance that a repeated result also has about the same score."""
    grammar: Literal["task", "prompt"] = "task"
    """What the recognizer listens for (eq. 11): every slot at every turn, or only those prompted for."""
    caller_spread: float = Field(default=1.0, ge=0, le=4)
    """The standard deviation of callers' log odds of error."""
    confidence: bool = False
    """Whether scores are used."""
    auc: float = Field(default=0.85, ge=0.5, lt=1)
    """The chance that a right result outscores a wrong one, where `scores` is not given."""
    scores: Scores | None = None
    n_best: int = Field(default=3, ge=1, le=5)
    n_best_recall: Probability = 0.5
    """The chance that a substituted value is still lower down the N-best list."""
    n_best_filled: Probability = 1.0
    """The chance that a right result comes with other values below it."""
    edits: Edits = Edits.with_defaults()
    """Written by `sayagain fit`: how listed values came out in transcripts, added to the built-in counts."""
    answers: Answers = Answers.with_defaults()
    spell: SpellErrors = SpellErrors.with_defaults()
    keypad: KeypadErrors = KeypadErrors.with_defaults()
    levels: Levels | None = None
    boundaries: tuple[float, float] | None = None
    """The scores between low, medium and high."""

    @field_validator("boundaries")
    @classmethod
    def _check(cls, boundaries: tuple[float, float] | None) -> tuple[float, float] | None:
        if boundaries and boundaries[0] > boundaries[1]:
            raise Problem("give the lower score first")
        return boundaries


class User(Section):
    """The tables of the caller's Bayesian network."""

    gives_after_greeting: Probability = 0.45
    """For each slot."""
    gives_when_open: Probability = 0.8
    """For each slot of a question about several."""
    volunteers: Probability = 0.03
    """The chance, each answer, of adding one slot not yet given."""
    silent: ByCount = 0.02
    corrects: ByCount = 0.5
    """Adds the right value to a "no"."""
    restates: ByCount = 0.15
    """Adds the value to a "yes"."""
    agrees_wrongly: ByCount = 0.05
    """Says yes to a wrong explicit confirmation."""
    catches_implicit: ByCount = 0.55
    hangs_up: ByCount = (0.0, 0.0, 0.0, 0.05)
    unlisted: Probability = 0.01
    """The chance, each call, of wanting a value that is not on a list."""
    skips: Probability = 0.2
    """For each slot that is skippable."""
    dont_care: Probability = 0.15
    """For each slot that allows it."""
    relaxes: Probability = 0.8
    """Gives up a wish when nothing matches."""
    changes_mind: Probability = 0.0
    """The chance, each turn and for each slot already given, of naming a new value for it."""
    picks_by_name: Probability = 0.8
    """Offered a choice, says the value and not "the first" or "the second"."""
    slips: Probability = 0.0
    """Says a value that they did not mean."""
    loses_place: Probability = 0.0
    """The chance, each turn, of losing track of the dialog until the agent restates what it holds."""


class Nlu(Section):
    unmarked: Probability = 0.1
    """The share of values said with no cue to their slot, which matters where slots share values."""
    confidence: bool = True
    """Whether CL_NLU multiplies the recognizer's score."""


class Nlg(Section):
    ambiguity: Probability = 0.0
    """ξ: the chance that a prompt which refers back is taken to be about another slot."""
    misheard: Probability = 0.0
    """The chance that noise makes any prompt sound as if it were about another slot."""
    seconds_per_turn: Amount = 4.0
    """The length of a prompt and its reply, without the values in them."""
    seconds_per_character: Amount = 0.07


class Search(Section):
    results: int = Field(default=5, ge=1, le=50)
    """The most records that are presented at once."""
    no_match: Probability = 0.1
    """The share of callers with one wish changed from their record's, so that there may be no match."""
    show: Columns = ()
    """The columns that are no slots, to keep for `call.records`. The others are dropped."""
    keep_repeats: bool = False
    """Whether records that are equal in every column count separately."""


class Database(Search):
    records: tuple[dict[str, Cell], ...] = Field(min_length=1, max_length=limits.RECORDS, fail_fast=True)
    """Under each slot's name, a record holds one of that slot's values, or the empty text."""


def other_columns(records: Iterable[Mapping[str, str]], slots: Collection[str]) -> list[str]:
    """List the columns of some records that are no slots."""
    return [column for column in dict.fromkeys(chain.from_iterable(records)) if column not in slots]


class Identify(Section):
    """Finding the caller in a directory of people, which is given at run time."""

    file: FileName | None = None
    """A table of people to train on, with a column for each slot in `match`. No row of it is stored."""
    id_column: Name = "id"
    match: Annotated[Texts, Field(min_length=1)]
    """The slots that are compared with the directory."""
    at_least: int = Field(default=2, ge=1)
    """How many of those the caller's own words must bear out."""
    unknown: Literal["transfer", "continue"] = "transfer"
    """What becomes of a caller who is not found. With `continue` they go on as a new one."""


class Reward(Section):
    success: Payoff = 100
    wrong: Payoff = -100
    transfer: Payoff = 0
    abandoned: Payoff = 0
    turn: Cost = -1
    second: Cost = 0
    correction: Cost = 0
    """Each time the caller has to put the agent right."""
    query: Cost = 0
    spell: Cost = 0
    keypad: Cost = 0
    completion: Amount = 0
    """w_TC of Pietquin and Dutoit's eq. 28: paid at the end for the share of values right."""
    confidence: Amount = 0
    """w_CL: paid each turn for the score of what was heard."""
    action: Cost = 0
    """−w_N: paid for each turn and each query."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.confidence > 0 and self.confidence >= (cost := abs(self.turn + self.action)):
            raise Problem(
                f"this must be below the cost of a turn, −(turn + action) = {cost:g}, "
                "or the best policy would never end a call",
                "confidence",
            )
        return self


class Task(Section):
    name: Name = "task"
    language: Name = "en-us"
    """An eSpeak NG voice."""
    word_lists: Literal["en", "es", "fr"] | WordLists | None = None
    """For a language that is not built in: a folder of word lists, or the code of built-in ones to use."""
    slots: Annotated[
        dict[Annotated[str, Field(max_length=limits.VALUE_LENGTH)], _AnyKindOfSlot],
        Field(min_length=1),
        BeforeValidator(slots_by_name),
    ]
    order: Literal["any", "fixed"] = "any"
    """With `fixed`, slots are asked for in the order in which they are written."""
    distinct: tuple[Annotated[tuple[str, ...], Field(min_length=2, max_length=limits.SLOTS)], ...] = Field(
        default=(), max_length=limits.SLOTS
    )
    """Groups of slots of which no two may hold the same value."""
    identify: Identify | None = None
    actions: Annotated[tuple[ActName, ...], Field(fail_fast=True)] | None = None
    state: Literal["belief", "levels", "flags"] = "belief"
    prompts: dict[str, Wording] = Field(default={})
    """Wordings for every slot, and for the acts that are about none."""
    asr: Asr = Asr.with_defaults()
    user: User = User.with_defaults()
    nlu: Nlu = Nlu.with_defaults()
    nlg: Nlg = Nlg.with_defaults()
    database: Database | None = None
    reward: Reward = Reward.with_defaults()
    max_turns: int | None = Field(default=None, ge=1, le=limits.TURNS)
    """By default 30, or five a slot if that is more."""
    max_misses: int = Field(default=8, ge=1, le=2000)
    """Replies in a row with nothing understood, after which the call must end. Silence counts as two."""
    max_setbacks: int | None = Field(default=None, ge=2, le=2000)
    """Prompts about one slot that may get nowhere. By default two fewer than `max_misses`, and at least 6."""
    fitted: Fitted | None = None
    """Written by `sayagain fit`: which settings were measured, from what, and how surely."""

    @field_validator("distinct", mode="before")
    @classmethod
    def _as_groups(cls, groups: Any) -> Any:
        """Take a plain list of slots as one group."""
        is_one = isinstance(groups, list | tuple) and groups and all(isinstance(one, str) for one in groups)
        return [groups] if is_one else groups

    @field_validator("slots")
    @classmethod
    def _in_language(cls, slots: dict[str, Slot], info: ValidationInfo) -> dict[str, Slot]:
        language, word_lists = info.data.get("language", "en-us"), info.data.get("word_lists")
        return {name: slot.in_language(language, word_lists) for name, slot in slots.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        from sayagain.task.checks import check_task  # The checks need these classes.

        check_task(self)
        return self

    @property
    def lexicon(self) -> Lexicon:
        """The words of the task's language. Raises `InputError` if there are none."""
        return lexicon_for(self.language, self.word_lists)

    @property
    def turn_limit(self) -> int:
        return self.max_turns or max(30, 5 * len(self.slots))

    @property
    def setback_limit(self) -> int:
        return self.max_setbacks or max(6, self.max_misses - 2)

    @property
    def has_values(self) -> bool:
        """Whether every list has values. If not, only `solve` can use the task."""
        return all(slot.values for slot in self.slots.values() if slot.needs_values)

    @property
    def sensitive_slots(self) -> frozenset[str]:
        return frozenset(name for name, slot in self.slots.items() if slot.is_sensitive)

    @property
    def acts(self) -> frozenset[ActName]:
        """Every act that the task allows."""
        default = SEARCH_ACTS if self.database else FORM_ACTS
        always: tuple[ActName, ...] = ("accept", "finish", "transfer", *(("query",) if self.database else ()))
        by_slot = (slot.second_method for slot in self.slots.values() if self.offers_second_method(slot))
        return frozenset(
            (*(default if self.actions is None else self.actions), *always, *filter(None, by_slot))
        )

    def offers_second_method(self, slot: Slot) -> bool:
        """Tell whether the agent may ask a caller to spell this slot's value, or to key it in."""
        is_usual = slot.offers_second_method if self.actions is None else slot.second_method in self.actions
        if slot.spell is None and slot.keypad is None and not is_usual:
            return False
        if (method := slot.second_method) is None:
            return False
        own: bool | None = getattr(slot, method)
        return is_usual and slot.suits_second_method if own is None else own

    def allows_any(self, slot: Slot) -> bool:
        """Tell whether a slot takes "don't care". By default, those of a search do."""
        return self.database is not None if slot.allow_any is None else slot.allow_any
