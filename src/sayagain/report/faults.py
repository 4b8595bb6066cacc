"""Finding the turns at which a simulated call went wrong."""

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
    slot = call.policy.task.slots[name]
    is_unlisted = set(goal or "") == {UNHEARD}
    wanted = goal if is_unlisted or not goal else slot.for_host(goal)
    about = [turn for turn, each in enumerate(exchanges) if _is_about(each, name)]
    right = [turn for turn, each in enumerate(exchanges) if _likeliest(each, name) == [wanted]]
    # A wrong value dates from when the right one was last in the lead, and wasted turns from the first slip.
    since = max(right, default=-1) if conversation.outcome == "wrong" else -1
    astray = [turn for turn in about if turn > since and turn not in right]
    faults = {}
    if astray:
        lacking = (
            f"the recognizer never gets this {name}" if slot.is_open else "the list lacks what is wanted"
        )
        faults[astray[0]] = (
            f"It goes wrong here: {lacking if is_unlisted else _cause(exchanges[astray[0]], name)}."
        )
    elif about:
        faults[about[0]] = f"The right {name} is heard here, but the agent stays unsure of it."
    for turn in astray[1:] if conversation.outcome == "wrong" else ():
        if name in (each := exchanges[turn]).move.reads and each.heard.answer:
            faults[turn] = "The caller agrees to it." if each.said.answer else "This was not meant as a yes."
    endings = {
        "wrong": f"The call ends without the right value for {name}.",
        "transferred": f"The agent gives up on {name}.",
        "abandoned": f"The caller hangs up over {name}.",
    }
    return faults | {len(exchanges): endings[conversation.outcome]}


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
