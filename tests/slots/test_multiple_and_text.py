import random

import pytest

import sayagain
from sayagain.language.speaking import Speaker

VALUES = {
    "en-us": ["cheese", {"value": "peppers", "id": "P1"}, "tuna", "spinach", "egg"],
    "fr": ["fromage", "poivrons", "thon", "épinards"],
    "es": ["queso", "pimientos", "atún", "espinacas"],
}


@pytest.fixture(scope="module")
def extras():
    slots = {
        language: {"extras": {"values": values, "multiple": True}} for language, values in VALUES.items()
    }
    return {
        language: sayagain.policy_for({"language": language, "slots": own}) for language, own in slots.items()
    }


@pytest.fixture(scope="module")
def note():
    return sayagain.policy_for(
        {
            "slots": {"note": {"type": "text"}, "town": {"values": ["Leeds", "York"]}},
            "actions": ["ask", "confirm"],
        }
    )


def after(policy, *turns):
    call = policy.start()
    for turn in turns:
        call.hear(turn)
    return call


@pytest.mark.parametrize(
    ("turns", "chosen"),
    [
        (["tuna, cheese and spinach, no egg"], ["cheese", "tuna", "spinach"]),
        (["nothing, thanks"], []),
        (["no"], []),
        (["everything but tuna"], ["cheese", "peppers", "spinach", "egg"]),
        (["cheese, sorry, tuna"], ["tuna"]),
        (["cheese and tuna", "no, add spinach"], ["cheese", "tuna", "spinach"]),
        (["cheese and tuna", "no tuna"], ["cheese"]),
        (["cheese and tuna", "no, just spinach"], ["spinach"]),
        (["cheese and tuna", "no, cheese and egg"], ["cheese", "egg"]),
    ],
)
def test_several_values_as_people_give_them(extras, turns, chosen):
    assert after(extras["en-us"], *turns).beliefs["extras"][0][0] == chosen


def test_the_host_gets_and_gives_lists(extras):
    call = after(extras["en-us"], "tuna and peppers")
    assert call.prompt.confirms == {"extras": ["peppers", "tuna"]}
    call = extras["en-us"].resume(call.save())
    call.hear("yes")
    assert call.values == {"extras": ["P1", "tuna"]}
    assert extras["en-us"].start(known={"extras": ["Egg", "P1"]}).values == {"extras": ["P1", "egg"]}
    call = extras["en-us"].start()
    call.hear_values({"extras": [(["egg", "cheese"], None)]})
    assert call.beliefs["extras"][0][0] == ["cheese", "egg"]
    with pytest.raises(ValueError, match="not a value"):
        extras["en-us"].start(known={"extras": ["bacon"]})


@pytest.mark.parametrize("language", VALUES)
def test_any_choice_comes_back_as_itself(extras, language):
    rng, task = random.Random(0), extras[language].task
    slot = task.slots["extras"]
    for value in (slot.example(rng) for _ in range(25)):
        call = after(extras[language], slot.say_value(value, Speaker(task.lexicon)))
        assert call.beliefs["extras"][0][0] == slot.for_host(value)


@pytest.mark.parametrize(
    "text",
    ["No heat since Friday, in Leeds.", "Can I get a refill?", "I need to cancel my visit", "=1+1 {x} <b>"],
)
def test_text_is_kept_as_it_came_and_fills_no_other_slot(note, text):
    call = after(note, text)
    assert call.beliefs["note"][0][0] == text and call.prompt.asks == ("town",)


@pytest.mark.parametrize(
    ("text", "asked"), [("let me talk to a person", "person"), ("sorry, what?", "repeat")]
)
def test_a_request_is_no_text(note, text, asked):
    reply = after(note).understand(text)
    assert (reply.request, reply.mentions) == (asked, ())
