"""The agent's acts, as rows of one table. Kernels use an act's row number, and the sets derived below."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from sayagain.sets import set_of

ActName = Literal[
    "greet", "ask", "confirm", "ask_confirm", "read_back", "choose", "spell", "keypad", "ask_open",
    "ground", "query", "relax", "accept", "finish", "transfer",
]  # fmt: skip
Method = Literal["speech", "spell", "keypad"]
METHODS: tuple[Method, ...] = ("speech", "spell", "keypad")
SPEECH, SPELL, KEYPAD = range(len(METHODS))


class Act(NamedTuple):
    name: ActName
    asks: Literal["nothing", "slot", "piece", "others", "anything"] = "nothing"
    """What it asks for: its own slot, the doubtful piece of that, slots that are still empty, or any."""
    reads: Literal["nothing", "slot", "heard", "all"] = "nothing"
    """Whose values it reads out: its own slot's, all that the caller gave, or those and the known ones."""
    method: Method = "speech"
    wants_yes_or_no: bool = False
    takes_turn: bool = True
    has_slot: bool = True
    """Whether it is about one slot."""


TABLE: list[Act] = []


def _row(act: Act) -> int:
    TABLE.append(act)
    return len(TABLE) - 1


# A stored network has an output for each row, in this order, so a new act goes at the end.
GREET = _row(Act("greet", asks="anything", has_slot=False))
ASK = _row(Act("ask", asks="slot"))
ASK_PIECE = _row(Act("ask", asks="piece"))
ASK_OPEN = _row(Act("ask_open", asks="others", has_slot=False))
ASK_SPELLING = _row(Act("spell", asks="slot", method="spell"))
ASK_KEYPAD = _row(Act("keypad", asks="slot", method="keypad"))
CONFIRM = _row(Act("confirm", reads="slot", wants_yes_or_no=True))
ASK_CONFIRM = _row(Act("ask_confirm", asks="others", reads="slot"))
READ_BACK = _row(Act("read_back", reads="heard", wants_yes_or_no=True, has_slot=False))
CHOOSE = _row(Act("choose", asks="slot"))
GROUND = _row(Act("ground", reads="heard", has_slot=False))
RELAX = _row(Act("relax", reads="slot"))
QUERY = _row(Act("query", takes_turn=False, has_slot=False))
ACCEPT = _row(Act("accept", takes_turn=False))
FINISH = _row(Act("finish", reads="all", takes_turn=False, has_slot=False))
TRANSFER = _row(Act("transfer", takes_turn=False, has_slot=False))
ACTS = len(TABLE)


def acts_where(holds: Callable[[Act], bool]) -> int:
    """Make the set of the acts whose row passes a test."""
    return set_of(number for number, act in enumerate(TABLE) if holds(act))


def act_named(name: str, piece: bool = False) -> int:
    """Find an act's number. `piece` tells a question about a piece from one about the whole slot."""
    return ASK_PIECE if piece and name == "ask" else [str(act.name) for act in TABLE].index(name)


TAKING_A_TURN = acts_where(lambda act: act.takes_turn)
ABOUT_ONE_SLOT = acts_where(lambda act: act.has_slot)
WANTING_YES_OR_NO = acts_where(lambda act: act.wants_yes_or_no)
ASKING_FOR_SLOT = acts_where(lambda act: act.asks in ("slot", "piece"))
ASKING_FOR_OTHERS = acts_where(lambda act: act.asks == "others")
OPEN_QUESTIONS = acts_where(lambda act: act.asks != "nothing" and not act.has_slot)
READING_SLOT = acts_where(lambda act: act.reads == "slot")
READING_HEARD = acts_where(lambda act: act.reads == "heard")
READING_ALL = acts_where(lambda act: act.reads == "all")
BY_SPELLING = acts_where(lambda act: act.method == "spell")
BY_KEYPAD = acts_where(lambda act: act.method == "keypad")
