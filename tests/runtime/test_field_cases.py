"""Failures that builders of voice agents have reported, each through a whole call with a learned policy."""

import pytest

from sayagain.policy.strategy import FIXED_RULES, Rule, SlotRule, Strategy
from sayagain.runtime.policy import Policy


def likeliest(call, slot):
    return call.beliefs[slot][0][0]


def chance(call, slot, value):
    return dict(call.beliefs[slot]).get(value, 0.0)


def cooperate(call, wants):
    """Answer truthfully to the end. Returns the prompts."""
    prompts = []
    while call.outcome is None:
        prompts.append(prompt := call.prompt)
        wrong = [name for name, value in prompt.confirms.items() if value != wants[name]]
        if prompt.options and wants[prompt.asks[0]] in prompt.options:
            call.hear(
                "the first one" if prompt.options[0] == wants[prompt.asks[0]] else "the second one", 0.9
            )
        elif wrong or prompt.options:
            call.hear("no", 0.9)
        else:
            call.hear(
                "yes" if prompt.act in ("confirm", "read_back") else wants[(prompt.asks or [*wants])[0]], 0.9
            )
    return prompts


@pytest.fixture
def confirming(field):
    """A call at "Did you say Dalton?". The policy has no choice, since the task insists."""
    origin = field.task.slots["origin"].model_copy(update={"must_confirm": True})
    task = field.task.model_copy(update={"slots": field.task.slots | {"origin": origin}})
    known = {
        "destination": "Perth",
        "class": "first",
        "surname": "Smith",
        "channel": "chat",
        "drug": "aspirin",
    }

    def start(value="Dalton"):
        call = Policy(task, field.channels, field.strategy).start(known)
        call.hear(f"from {value}", 0.8)
        assert call.prompt.confirms == {"origin": value}
        return call

    return start


@pytest.mark.parametrize("score", [0.0, 1.0, None, float("nan"), 350, -12.5])
def test_a_yes_does_not_loop_whatever_its_score(confirming, score):
    call = confirming()
    call.hear("yes", score)
    assert (call.outcome, call.values["origin"]) == ("completed", "Dalton")


def test_a_yes_with_an_unlisted_value_books_nothing(confirming):
    call = confirming("Leeds")
    call.hear("yes Timbuktu", 0.9)
    assert call.outcome is None and "origin" not in call.values


@pytest.mark.parametrize(
    ("text", "wanted"), [("start over", "restart"), ("cancel", "cancel"), ("goodbye", None)]
)
def test_leaving_or_starting_over_names_no_value(asking, confirming, text, wanted):
    for reply in (asking("origin").understand(text), confirming().understand(text)):
        assert (reply.request, reply.answer) == (wanted, None)
        assert reply.kind == ("understood" if wanted else "no_match")


@pytest.mark.parametrize("score", [50, 500, -3.2])
def test_scores_on_another_scale_count_as_absent(asking, score):
    scored, unscored = asking("origin"), asking("origin")
    scored.hear("Dalton", score)
    unscored.hear("Dalton")
    assert scored.beliefs == unscored.beliefs


@pytest.mark.parametrize("empty", ["", " ", None])
def test_an_unsorted_n_best_list_with_an_empty_first_entry(asking, empty):
    call = asking("origin")
    call.hear([(empty, 0.99), ("Bolton", 0.3), ("Dalton", 0.9)])
    assert [value for value, _ in call.beliefs["origin"][:2]] == ["Dalton", "Bolton"]


@pytest.mark.parametrize(
    ("slot", "wish"),
    [
        ("origin", "Timbuktu"),
        ("origin", "I'm leaving from Kathmandu"),
        ("channel", "carrier pigeon"),
        ("class", "sleeper"),
        ("drug", "paracetamol"),
    ],
)
def test_an_unlisted_wish_ends_in_a_transfer(asking, slot, wish):
    call = asking(slot)
    while call.outcome is None:
        call.hear(f"no, {wish}" if call.prompt.confirms else wish, 0.9)
    assert call.outcome == "transferred" and slot not in call.values


@pytest.mark.parametrize("written", ["Reid", "Reed"])
@pytest.mark.parametrize("wanted", ["Reid", "Reed"])
def test_homophones_are_told_apart_by_spelling(asking, written, wanted):
    call = asking("surname")
    call.hear(written, 0.99)
    prompts = cooperate(call, {"surname": wanted})
    assert call.values["surname"] == wanted
    assert prompts and all("R E " in prompt.text for prompt in prompts if prompt.confirms or prompt.options)


@pytest.mark.parametrize("text", ["Reid, R E I D", "Reed with an I", "r-e-i-d"])
def test_a_stated_distinction_settles_a_homophone(asking, text):
    call = asking("surname")
    call.hear(text, 0.9)
    assert likeliest(call, "surname") == "Reid" and chance(call, "surname", "Reid") > 0.75


def test_a_doubtful_near_match_is_the_likeliest_value_but_is_not_accepted(asking):
    call = asking("channel")
    call.hear("brother", 0.9)
    assert likeliest(call, "channel") == "other" and call.outcome is None


@pytest.mark.parametrize("text", ["mother", "Mother.", "um, mother"])
def test_a_near_match_is_confirmed(asking, text):
    call = asking("channel")
    call.hear(text, 0.9)
    assert likeliest(call, "channel") == "other"
    assert "other" in (*call.prompt.confirms.values(), *call.prompt.options) and call.outcome is None


@pytest.mark.parametrize(
    "text", ["Dalton? No, Bolton", "no, Bolton", "not Dalton, Bolton", "no no I said Bolton"]
)
def test_a_correction(confirming, text):
    call = confirming()
    call.hear(text, 0.9)
    assert likeliest(call, "origin") == "Bolton" and chance(call, "origin", "Dalton") < 0.2


@pytest.mark.parametrize("text", ["No, I said Dalton", "no, Dalton", "No no, it's Dalton!"])
def test_insisting_is_not_a_denial(confirming, text):
    call = confirming()
    reply = call.hear(text, 0.9)
    assert reply.answer is not False and not any(mention.denied for mention in reply.mentions)
    assert chance(call, "origin", "Dalton") > 0.75


@pytest.mark.parametrize("text", ["not Leeds, York", "York, not Leeds", "it isn't Leeds, it's York"])
def test_negation(confirming, text):
    call = confirming("Leeds")
    call.hear(text, 0.9)
    assert likeliest(call, "origin") == "York" and chance(call, "origin", "Leeds") < 0.1


@pytest.mark.parametrize("text", ["I'm not sure", "no problem", "I don't know", "no idea"])
def test_not_a_no(confirming, text):
    call = confirming()
    assert call.hear(text, 0.9).answer is not False
    assert chance(call, "origin", "Dalton") > 0.6


@pytest.mark.parametrize("text", ["to Perth", "I'm going to Perth please", "the destination is Perth"])
def test_a_cue_fills_only_its_slot(asking, text):
    call = asking("origin", "destination")
    call.hear(text, 0.9)
    assert likeliest(call, "destination") == "Perth" and chance(call, "origin", "Perth") < 0.15


def test_a_bare_value_fills_the_slot_asked_for(asking):
    call = asking("origin", "destination")
    while call.prompt.act != "ask":
        call.hear(None)
    (asked,) = call.prompt.asks
    call.hear("Perth", 0.9)
    assert [name for name in ("origin", "destination") if chance(call, name, "Perth") > 0.5] == [asked]


@pytest.mark.parametrize("wrong", ["origin", "destination", "surname"])
@pytest.mark.parametrize("rule", [False, True], ids=["learned", "rule"])
def test_a_bare_no_to_a_read_back_finds_the_wrong_value(field, wrong, rule):
    heard = {"origin": "Dalton", "destination": "Leeds", "surname": "Jones"}
    wants = heard | {wrong: {"origin": "Bolton", "destination": "Dover", "surname": "Smith"}[wrong]}
    slots = {name: slot.model_copy(update={"must_confirm": True}) for name, slot in field.task.slots.items()}
    task = field.task.model_copy(update={"slots": slots})
    strategy = Strategy(name="read-back", rule=FIXED_RULES["read-back"]) if rule else field.strategy
    call = Policy(task, field.channels, strategy).start(
        {"class": "first", "channel": "chat", "drug": "aspirin"}
    )
    call.hear_values({name: [(value, 0.95)] for name, value in heard.items()})
    cooperate(call, wants)
    assert call.outcome == "completed" and wants.items() <= call.values.items()


@pytest.mark.parametrize("noise", [None, "", "[noise]", "uh", "shhh", "<unk>"])
def test_silence_or_noise_is_never_a_yes(confirming, noise):
    call, turns = confirming(), 1
    while call.outcome is None:
        call.hear(noise, 0.9)
        turns += 1
    assert call.outcome == "transferred" and "origin" not in call.values
    assert 2 < turns <= call.policy.task.turn_limit


@pytest.mark.parametrize("slot", ["class", "channel", "origin"])
@pytest.mark.parametrize("text", ["banana", "thank you", "Timbuktu"])
def test_guesses_never_add_up_to_a_booking(asking, slot, text):
    call = asking(slot)
    while call.outcome is None:
        call.hear(text, 0.9)
    assert call.outcome == "transferred" and slot not in call.values


def test_a_confirmation_that_the_policy_chose_is_not_settled_by_silence(field):
    rule = Rule(holds="likeliest", default=SlotRule(accept_from="always"), read_back=True)
    for strategy in (field.strategy, Strategy(name="hasty", rule=rule)):
        call = Policy(field.task, field.channels, strategy).start({"surname": "Smith", "drug": "aspirin"})
        call.hear("from Dalton to York, first class, by email", 0.45)
        while call.outcome is None:
            prompt = call.prompt
            call.hear(None)
        assert call.outcome == "transferred" or prompt.act not in ("confirm", "read_back")


@pytest.mark.parametrize("text", ["um, first class please", "FIRST", "Premium.", "er, I'd like first"])
def test_synonyms_case_and_fillers(asking, text):
    call = asking("class")
    call.hear(text, 0.9)
    assert call.prompt.act != "ask"
    cooperate(call, {"class": "first"})
    assert call.values["class"] == "F1"


@pytest.mark.parametrize(
    "speech",
    [
        [("hydralazine", 0.51), ("hydroxyzine", 0.49)],
        [("hydroxyzine", 0.95), ("hydralazine", 0.94)],
        [("hydralazine", None), ("hydroxyzine", None)],
        "hydrolyzine",
        "hydralazine or hydroxyzine",
    ],
)
def test_a_near_tie_is_never_settled_without_asking(asking, speech):
    call = asking("drug")
    call.hear(speech)
    assert call.outcome is None


@pytest.mark.parametrize("text", ["agent", "Operator!", "a real person", "can I speak to a human please"])
def test_a_person_keeps_what_was_confirmed(field, text):
    call = Policy(field.task, field.channels, Strategy(name="always-confirm")).start()
    for reply in ("Leeds", "yes", "York", text):
        call.hear(reply)
    assert (call.outcome, call.values) == ("transferred", {"origin": "Leeds"})
    call = field.start()
    call.hear(text)
    assert (call.outcome, call.values, call.prompt.act) == ("transferred", {}, "transfer")


@pytest.mark.parametrize("answer", ["yes", "no", None])
def test_a_search_with_no_match_does_not_loop(learned, answer):
    policy = learned("computers")
    first, *others = policy.task.database.records
    names = list(policy.task.slots)
    wishes = next(
        mixed
        for other in others
        if not policy.matching(
            mixed := {name: (first, other)[at % 2].get(name) or first[name] for at, name in enumerate(names)}
        )
    )
    call, turns = policy.start(), 0
    call.hear_values({name: [(value, 0.95)] for name, value in wishes.items()})
    while call.outcome is None:
        prompt, turns = call.prompt, turns + (call.prompt.act == "relax")
        if prompt.act == "relax":
            call.hear(answer, 0.9)
        else:
            call.hear_values(
                {name: [(wishes[name], 0.95)] for name in prompt.asks}, "yes" if prompt.confirms else None
            )
    assert len(call.record().turns) < policy.task.turn_limit
    assert call.outcome == ("completed" if answer == "yes" else "transferred")
    assert bool(call.records) == (answer == "yes")
