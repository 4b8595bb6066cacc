"""A scripted caller who answers whatever is asked, through the documented interface alone.

A reply is plain data: the name of a method of `Call`, then its arguments.
"""

from fnmatch import fnmatchcase


def give(call, reply):
    method, *arguments = reply
    getattr(call, method)(*arguments)


def shown(call):
    """What a host can see of a call, as JSON holds it."""
    prompt = call.prompt
    return {
        "prompt": {
            "text": prompt.text,
            "act": prompt.act,
            "asks": list(prompt.asks),
            "confirms": dict(prompt.confirms),
            "options": list(prompt.options),
            "expects": prompt.expects,
        },
        "outcome": call.outcome,
        "values": call.values,
        "records": call.records,
    }


def words(slot, value):
    return f"the {slot} is {value}"


def truthful(prompt, goal):
    """`goal` has each value as the caller says it."""
    wrong = [slot for slot, read in prompt.confirms.items() if not fnmatchcase(goal[slot], read or "*")]
    if prompt.act == "relax" and not wrong:
        return ["hear", "yes", 0.95]
    if wrong:
        return ["hear", f"no, {words(wrong[0], goal[wrong[0]])}", 0.95]
    if prompt.act == "choose":
        wanted = goal[prompt.asks[0]]
        answers = dict(zip(prompt.options, ("the first one", "the second one"), strict=True))
        return ["hear", answers.get(wanted, "neither"), 0.95]
    if prompt.act == "keypad":
        return ["press", keys(goal[prompt.asks[0]])]
    if prompt.act == "spell":
        return ["hear", " ".join(goal[prompt.asks[0]].upper()), 0.95]
    if prompt.act == "greet":
        return ["hear", words(*next(iter(goal.items()))), 0.95]
    if prompt.asks:
        return ["hear", words(prompt.asks[0], goal[prompt.asks[0]]), 0.95]
    return ["hear", "yes", 0.95]


def keys(value):
    """A date is keyed with its month first."""
    if value.count("-") == 2:
        year, month, day = value.split("-")
        return month + day + year
    return value.replace(":", "")


def finish(call, goal):
    while call.outcome is None:
        give(call, truthful(call.prompt, goal))
    return call


def is_right(call, right):
    """`right` lists for each slot what may come back. `None` there also lets the slot be absent."""
    values = call.values
    return (
        call.outcome == "completed"
        and values.keys() <= right.keys()
        and all(values.get(slot) in allowed for slot, allowed in right.items())
    )
