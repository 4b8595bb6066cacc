"""Finding the turns at which a simulated call went wrong."""

from collections.abc import Sequence

from sayagain.dialog.exchange import Reply
from sayagain.language.meaning import UNHEARD
from sayagain.report.transcript import value_text
from sayagain.runtime.values import HostValue
from sayagain.simulation.conversation import Conversation, Exchange


def faults_in(conversation: Conversation) -> dict[int, str]:
    """Say what went wrong, by the number of the turn from 0. The closing words count as one more turn."""
    if conversation.outcome == "success":
        return {}
    call, exchanges = conversation.caller.call, conversation.exchanges
    name = list(call.policy.task.slots)[conversation.result.trouble_slot]
    goal = conversation.caller.goal[name]
    is_unlisted = goal is not None and goal != "" and set(goal) == {UNHEARD}
    wanted = goal if is_unlisted or not goal else call.policy.task.slots[name].for_host(goal)
    faults: dict[int, str] = {}
    for turn in range(_start_of_trouble(exchanges, name, wanted), len(exchanges)):
        each = exchanges[turn]
        if not faults and _is_about(each, name):
            cause = f"the caller wants a value that {name} cannot have" if is_unlisted else _cause(each, name)
            faults[turn] = f"It goes wrong here: {cause}."
        elif name in each.move.reads and each.heard.answer and conversation.outcome == "wrong":
            faults[turn] = "The caller agrees to it." if each.said.answer else "This was not meant as a yes."
    endings = {
        "wrong": f"The call ends with a wrong {name}."
        if name in call.values
        else f"It never asked for {name}.",
        "transferred": f"The agent gives up on {name}.",
        "abandoned": f"The caller hangs up over {name}.",
    }
    return faults | {len(exchanges): endings[conversation.outcome]}


def _start_of_trouble(exchanges: Sequence[Exchange], name: str, wanted: HostValue) -> int:
    """Find the turn after the last at which the right value was the likeliest, if there was one."""
    right = [turn for turn, each in enumerate(exchanges) if _likeliest(each, name) == [wanted]]
    return right[-1] + 1 if right else 0


def _likeliest(exchange: Exchange, name: str) -> list[HostValue]:
    return [value for value, _ in (exchange.beliefs or {}).get(name, [])[:1]]


def _is_about(exchange: Exchange, name: str) -> bool:
    is_prompted = name in exchange.move.asks or name in exchange.move.reads
    is_named = _names(exchange.said, name) or _names(exchange.heard, name)
    return is_named or (is_prompted and exchange.move.act != "greet")


def _names(reply: Reply, name: str) -> bool:
    return any(mention.slot == name for mention in reply.mentions)


def _cause(exchange: Exchange, name: str) -> str:
    said, heard = exchange.said, exchange.heard
    if said.silent:
        return "the caller is silent"
    if _names(heard, name):
        taken = "".join(f" as {value_text(value)}" for value in _likeliest(exchange, name))
        return f"{name} is heard{taken}" + ", though the caller did not give it" * (not _names(said, name))
    if _names(said, name):
        return f"{name} is not heard"
    return (
        "the caller's answer is misheard"
        if said.answer != heard.answer
        else f"the reply does not settle {name}"
    )
