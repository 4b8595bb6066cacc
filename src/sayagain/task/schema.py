"""The task file's keys and defaults. A loaded `Task` holds its values inline, so it needs no other file."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Probability = Annotated[float, Field(ge=0, le=1)]
ByCount = Probability | tuple[Probability, ...]
"""One probability, or one for each earlier prompt about the slot: none, one, two... The last carries on."""

ActName = Literal[
    "greet", "ask", "confirm", "ask_confirm", "read_back", "choose", "spell", "keypad", "ask_open",
    "ground", "query", "relax", "accept", "finish", "transfer",
]  # fmt: skip
FORM_ACTS: tuple[ActName, ...] = ("greet", "ask", "confirm", "ask_confirm", "read_back", "choose")
SEARCH_ACTS: tuple[ActName, ...] = (*FORM_ACTS, "ask_open", "query", "relax")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


class Value(Section):
    value: str
    id: str | None = None
    """Returned in place of the value."""
    synonyms: tuple[str, ...] = ()
    weight: float = Field(default=1.0, ge=0)
    """How often callers want it, relative to the other values."""
    pronunciations: tuple[str, ...] = ()
    """Overrides eSpeak: a respelling, or IPA between slashes."""


class Measured(Section):
    """What a recognizer returned for a slot's values. Counts may be fractions."""

    heard: dict[str, dict[str, float]] = {}
    """For each value said, how often each value was heard. The empty text stands for nothing."""
    error_prior: float = Field(default=8.0, gt=0)
    """How many utterances the predicted error rate of a value is worth."""
    confusion_prior: float = Field(default=3.0, gt=0)
    """How many substitutions the predicted wrong values are worth."""


class Slot(Section):
    type: Literal["list", "digits", "code", "date", "time"] = "list"
    values: tuple[Value, ...] = ()
    length: int | tuple[int, int] | None = None
    """Digits: how many, or the fewest and the most."""
    check: Literal["luhn"] | None = None
    pattern: str | None = None
    """Code: A for a letter, 9 for a digit, X for either. Spaces and punctuation are kept as written."""
    range: tuple[str, str] | None = None
    """Date or time: the earliest and the latest. A date may be `today`, `today+90` or `today-120y`."""
    step: int = Field(default=1, ge=1, le=60)
    """Time: callers' times fall on multiples of this many minutes."""
    label: str | None = None
    """What prompts call the slot. By default its name."""
    ask: str | tuple[str, ...] | None = None
    """The question, or one for each attempt."""
    prompts: dict[str, str | tuple[str, ...]] = {}
    """Wordings for the other acts."""
    cues: tuple[str, ...] = ()
    """Words that point at this slot."""
    optional: bool = False
    allow_any: bool | None = None
    """Whether "don't care" is an answer. By default only in searches."""
    must_confirm: bool = False
    wrong_cost: float | None = Field(default=None, ge=0)
    """What a wrong value here costs, in place of `reward.wrong`."""
    error_rate: Probability | None = None
    """The share of this slot's values (or of its digits and letters) lost or substituted on a first try."""
    lost: Probability | None = None
    """Overrides `asr.lost`."""
    measured: Measured | None = None


class Scores(Section):
    """What scores mean: how right and wrong results spread over bins of the score."""

    edges: tuple[float, ...]
    """The scores between bins, rising. At most 11."""
    right: tuple[Probability, ...]
    wrong: tuple[Probability, ...]


class AnswerErrors(Section):
    flipped: Probability = 0.02
    lost: Probability = 0.04


class Answers(Section):
    """How the recognizer treats yes and no."""

    said_yes: AnswerErrors = AnswerErrors()
    said_no: AnswerErrors = AnswerErrors()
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


class EntryErrors(Section):
    """Errors of spelling or of the keypad, for each letter or key."""

    error_rate: Probability
    lost: Probability = 0.5
    repeat: Probability = 0.0
    seconds: float = Field(ge=0)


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
    answers: Answers = Answers()
    spell: EntryErrors = EntryErrors(error_rate=0.01, repeat=0.2, seconds=0.7)
    keypad: EntryErrors = EntryErrors(error_rate=0.005, seconds=0.6)
    levels: Levels | None = None
    boundaries: tuple[float, float] | None = None
    """The scores between low, medium and high."""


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
    dont_care: Probability = 0.15
    """For each slot that allows it."""
    relaxes: Probability = 0.8
    """Gives up a wish when nothing matches."""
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
    seconds_per_turn: float = Field(default=4.0, ge=0)
    """The length of a prompt and its reply, without the values in them."""
    seconds_per_character: float = Field(default=0.07, ge=0)


class Database(Section):
    records: tuple[dict[str, str], ...]
    results: int = Field(default=5, ge=1)
    """The most records that are presented at once."""
    no_match: Probability = 0.1
    """The share of callers with one wish changed from their record's, so that there may be no match."""


class Reward(Section):
    success: float = 100
    wrong: float = -100
    transfer: float = 0
    abandoned: float = 0
    turn: float = Field(default=-1, le=0)
    second: float = Field(default=0, le=0)
    correction: float = Field(default=0, le=0)
    """Each time the caller has to put the agent right."""
    query: float = Field(default=0, le=0)
    spell: float = Field(default=0, le=0)
    keypad: float = Field(default=0, le=0)
    completion: float = Field(default=0, ge=0)
    """w_TC of Pietquin and Dutoit's eq. 28: paid at the end for the share of values right."""
    confidence: float = Field(default=0, ge=0)
    """w_CL: paid each turn for the score of what was heard."""
    action: float = Field(default=0, le=0)
    """−w_N: paid for each turn and each query."""


class Task(Section):
    name: str = "task"
    language: str = "en-us"
    """An eSpeak NG voice."""
    slots: dict[str, Slot]
    actions: tuple[ActName, ...] | None = None
    state: Literal["belief", "levels", "flags"] = "belief"
    prompts: dict[str, str | tuple[str, ...]] = {}
    """Wordings for every slot, and for the acts that are about none."""
    asr: Asr = Asr()
    user: User = User()
    nlu: Nlu = Nlu()
    nlg: Nlg = Nlg()
    database: Database | None = None
    reward: Reward = Reward()
    max_turns: int | None = Field(default=None, ge=1, le=1000)
    """By default 30, or five a slot if that is more."""

    @property
    def turn_limit(self) -> int:
        return self.max_turns or max(30, 5 * len(self.slots))

    @property
    def acts(self) -> frozenset[ActName]:
        """Every act that the task allows."""
        default = SEARCH_ACTS if self.database else FORM_ACTS
        always: tuple[ActName, ...] = ("accept", "finish", "transfer", *(("query",) if self.database else ()))
        return frozenset((*(default if self.actions is None else self.actions), *always))

    def allows_any(self, slot: Slot) -> bool:
        return self.database is not None if slot.allow_any is None else slot.allow_any
