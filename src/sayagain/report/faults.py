"""Finding the turns at which a simulated call went wrong."""

from collections.abc import Sequence

from sayagain.dialog.exchange import Reply
from sayagain.inputs.text import count_of
from sayagain.language.meaning import UNHEARD
from sayagain.report.transcript import value_text
from sayagain.runtime.values import HostValue
from sayagain.simulation.conversation import Conversation, Exchange


def faults_in(conversation: Conversation) -> dict[int, str]:
    """Say what went wrong, by the number of the turn from 0. The closing words count as one more turn."""
    if conversation.outcome == "success":
        return {}
    call, exchanges = conversation.caller.call, conversation.exchanges
    slots, goals = call.policy.task.slots, conversation.caller.goal
    wanted = {
        name: goal and slots[name].for_host(goal) for name, goal in goals.items() if not _is_unlisted(goal)
    }

    def is_mistaken(name: str) -> bool:
        held = _likeliest(exchanges[-1], name) if exchanges else []
        return bool(held) and (name not in wanted or held != [wanted[name]])

    name = list(slots)[conversation.result.trouble_slot]
    # Whoever hangs up on a read-back has most likely had enough of the value that is wrong in it.
    in_last_prompt = [
        each for each in (name, *call.move.reads) if each in call.move.reads and is_mistaken(each)
    ]
    if conversation.outcome == "abandoned" and in_last_prompt:
        name = in_last_prompt[0]
    about = [turn for turn, each in enumerate(exchanges) if _is_about(each, name)]
    if name not in wanted:
        lacking = (
            f"the recognizer never gets this {name}"
            if slots[name].is_open
            else "what the caller wants is not listed"
        )
        said = [turn for turn in about if _names(exchanges[turn].said, name)]
        faults = dict.fromkeys(said[:1], f"It goes wrong here: {lacking}.")
    elif is_mistaken(name) and (conversation.outcome == "wrong" or name in in_last_prompt):
        faults = _how_it_was_mistaken(exchanges, name)
    else:
        lost = [turn for turn in about if _likeliest(exchanges[turn], name) != [wanted[name]]]
        faults = {turn: f"A turn is lost: {_cause(exchanges[turn], name)}." for turn in lost}
    turns = count_of(len(about), "turn")
    endings = {
        "wrong": f"The call ends without the right value for {name}.",
        "transferred": f"The agent gives up, after {turns} about {name}.",
        "abandoned": f"The caller hangs up, after {turns} about {name}.",
    }
    return faults | {len(exchanges): endings[conversation.outcome]}


def _how_it_was_mistaken(exchanges: Sequence[Exchange], name: str) -> dict[int, str]:
    """Mark the turn at which the final wrong value took the lead, and each yes to it after that."""
    final = _likeliest(exchanges[-1], name)
    start = 1 + max(
        (turn for turn, each in enumerate(exchanges) if _likeliest(each, name) != final), default=-1
    )
    unsaid = ", though the caller did not give it" * (not _names(exchanges[start].said, name))
    faults = {start: f"It goes wrong here: {name} is taken to be {value_text(final[0])}{unsaid}."}
    for turn, each in enumerate(exchanges[start + 1 :], start + 1):
        if name in each.move.reads and each.heard.answer:
            faults[turn] = "The caller agrees to it." if each.said.answer else "This was not meant as a yes."
    return faults


def _is_unlisted(goal: str | None) -> bool:
    return set(goal or "") == {UNHEARD}


def _likeliest(exchange: Exchange, name: str) -> list[HostValue]:
    """Give the value in the lead after a turn, or nothing."""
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
        taken = _likeliest(exchange, name)
        return f"{name} is taken to be {value_text(taken[0])}" if taken else f"only part of {name} is heard"
    if _names(said, name):
        return f"{name} is not heard"
    return (
        "the caller's answer is misheard"
        if said.answer != heard.answer
        else f"the reply does not settle {name}"
    )
