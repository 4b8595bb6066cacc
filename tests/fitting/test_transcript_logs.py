"""Logs from any agent. The prompts and transcripts are model-written."""

import json
from datetime import date
from random import Random

import pytest

import sayagain
from sayagain.errors import InputError
from sayagain.fitting.naming import Naming
from sayagain.fitting.placing import Placer
from sayagain.language.meaning import Move
from sayagain.task.load import task_from

SURNAMES = """Baxter Dexter Bolton Dalton Bennett Dennett Barker Darker Borden Gordon Fisher Foster
Hughes Jarvis Kemble Lawson Mercer Norris Osborne Palmer""".split()
TOWNS = ["Leeds", "York", "Perth"]
FORM = {
    "slots": {
        "origin": {"values": TOWNS, "ask": "Where are you leaving from?"},
        "destination": {"values": TOWNS},
        "zip": {"type": "digits", "length": 5, "label": "ZIP code"},
        "visit": {"type": "date", "range": ["2030-01-01", "2030-12-31"]},
        "birth_date": {"type": "date", "range": ["1920-01-01", "2020-12-31"]},
        "name": {"values": ["Alice", "Brian"]},
        "surname": {"values": SURNAMES, "cues": ["last name"]},
    }
}
ASKED_ZIP = Move("ask", ("zip",))


@pytest.fixture(scope="module")
def task():
    return task_from({"slots": {"surname": {"values": SURNAMES}}, "actions": ["ask", "confirm", "spell"]})


@pytest.fixture(scope="module")
def calls():
    """A fifth of names are lost and a third lose a letter. This recognizer writes a spelled B as "quay"."""
    random, made = Random(0), []
    for number in range(300):
        name, luck = random.choice(SURNAMES), random.random()
        said = "hmm" if luck < 0.2 else name[:3] + name[4:] if luck < 0.53 else name
        spelled = "hmm" if random.random() < 0.3 else " ".join(name.lower()).replace("b", "quay")
        turns = [{"act": "ask", "asks": ["surname"], "caller": said}]
        turns += [{"agent": "Could you spell that for me?", "caller": [spelled]}]
        made.append({"speaker": f"s{number}", "truth": {"surname": name}, "turns": turns})
    return made


def as_lines(calls):
    return "".join(json.dumps(call) + "\n" for call in calls)


@pytest.fixture(scope="module")
def fitted(task, calls, tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "calls.jsonl"
    path.write_text(as_lines(calls))
    return sayagain.fit(task, path), path


def test_it_finds_the_losses_and_the_near_matches(fitted):
    result, _ = fitted
    slot, spell = result.task.slots["surname"], result.task.asr.spell
    assert result.skipped == [] and result.used[0].sources == ("people",)
    assert slot.error_rate == pytest.approx(0.2, abs=0.06) and slot.lost > 0.85
    assert slot.clarity[-1] == pytest.approx(0.47 / 0.8, abs=0.08)
    assert 1 - (1 - spell.error_rate) ** 6.25 == pytest.approx(0.3, abs=0.07)


def test_it_learns_the_recognizers_word_for_a_letter(task, fitted, tmp_path):
    def chance_of_bolton(each):
        call = sayagain.policy_for(each).start()
        call.hear("quay x l t o n")
        return dict(call.beliefs["surname"])["Bolton"]

    fitted[0].save(tmp_path / "fitted.yaml")
    assert sayagain.load_task(tmp_path / "fitted.yaml").asr.edits == fitted[0].task.asr.edits
    assert chance_of_bolton(task) < 0.3 and chance_of_bolton(tmp_path / "fitted.yaml") > 0.7


def test_the_same_log_is_not_counted_twice(fitted):
    again = sayagain.fit(fitted[0].task, fitted[1])
    assert again.used == [] and again.task == fitted[0].task


def test_a_log_as_people_save_it_gives_the_same_fit(task, calls, write):
    clean = sayagain.fit(task, write("clean.jsonl", as_lines(calls[:30]))).task
    text = as_lines(calls[:30]).replace('"turns"', '"Turns"').replace('"surname"', '"Surname"')
    text = text.replace('"truth"', '"today": "14 Mar 2030", "truth"')
    saved = sayagain.fit(
        task, write("saved.jsonl", ("\n" + text).replace("\n", "\r\n\r\n").encode("utf-16"))
    ).task
    assert (saved.asr, saved.slots) == (clean.asr, clean.slots)


def test_what_cannot_be_used_is_reported(task, calls, write):
    odd = [
        {"truth": {"surname": "Baxter"}, "turns": [{"agent": "Lovely weather, isn't it?", "caller": "yes"}]},
        {"truth": {"town": "Leeds", "insured": True}, "turns": []},
        {"truth": {"surname": "Baxter"}, "turns": [{"act": "ask", "asks": "surname", "user": "Baxter"}]},
    ]
    result = sayagain.fit(task, write("calls.jsonl", as_lines([*calls[:5], *odd]) + '{"truth": {"surn'))
    assert {remark.what: remark.example for remark in result.skipped} == {
        "skipped: a turn's prompt could not be placed": "calls.jsonl, line 6, turn 1",
        "skipped: the truth has no value for a slot of the task": "'town, insured'",
        "skipped: the line is cut off": "calls.jsonl, line 9",
        "skipped: a turn has no `caller`": "calls.jsonl, line 8, turn 1",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"turns": []}', "truth: this key is required"),
        ('{"truth": {}, "turns": [{"caller": {"text": "x"}}]}', r"turns\[1\].caller: expected a transcript"),
        ('{"truth": {}, "turns": [], "today": "04/03/2030"}', "two meanings"),
        ('{"truth": {}, "turns": [], "today": "9999-12-31"}', "expected a date from 1900"),
        ("surname,caller", "not JSON"),
        ('[{"truth": {}, "turns": []}]', "a JSON list"),
    ],
)
def test_a_bad_line_is_named(task, calls, write, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        sayagain.fit(task, write("calls.jsonl", as_lines(calls[:2]) + line + "\n"))
    assert error.value.line == 3


@pytest.mark.parametrize(
    "call",
    [
        {"truth": {}, "turns": "my card is 4242"},
        {"truth": "4242", "turns": []},
        {"truth": {}, "turns": ["it is 4242"]},
        {"truth": {}, "turns": [], "today": "4242"},
    ],
)
def test_an_error_does_not_repeat_the_line(task, write, call):
    with pytest.raises(InputError, match="expected") as error:
        sayagain.fit(task, write("calls.jsonl", as_lines([call])))
    assert "4242" not in error.value.cause


def test_remarks_show_the_agents_usual_questions_and_nothing_of_a_callers(calls, write):
    slots = {
        "surname": {"values": SURNAMES},
        "pin": {"type": "digits", "length": 4},
        "illness": {"values": ["asthma", "gout"], "sensitive": True},
    }
    prompts = ["Thanks, Maria. Lovely weather, isn't it?", "Shall I text 617 555 0142?", "Is Zwolle well?"]
    turns = [
        {"agent": prompt, "caller": "yes"} for prompt in (*prompts, "Does the asthma keep you up at night?")
    ]
    odd = [{"truth": {"surname": "Zwolle", "pin": "98765"}, "turns": turns}] * 3
    odd += [{"truth": {"surname": "Baxter"}, "turns": [{"agent": "Is Ottoline there?", "caller": "no"}]}]
    result = sayagain.fit(task_from({"slots": slots}), write("calls.jsonl", as_lines([*calls[:5], *odd])))
    assert {remark.what: (remark.count, remark.example) for remark in result.skipped} == {
        "skipped: a turn's prompt could not be placed": (13, '"Lovely weather, isn\'t it?"'),
        "counted as wanting a value that is not listed": (3, "calls.jsonl, line 6, 'surname'"),
        "used without a truth that is not one value of 'pin'": (3, "calls.jsonl, line 6"),
    }


@pytest.fixture(scope="module")
def placer():
    return Placer(Naming(task_from(FORM)))


@pytest.mark.parametrize(
    ("prompt", "move"),
    [
        ("Thanks. And your ZIP code?", ASKED_ZIP),
        ("Sorry, I didn't catch that.", ASKED_ZIP),
        ("Hello! How can I help you today?", Move("greet")),
        ("Where will you be leaving from?", Move("ask", ("origin",))),
        ("And where to?", Move("ask", ("destination",))),
        ("When would you like to come in?", Move("ask", ("visit",))),
        ("Please spell your last name.", Move("spell", ("surname",))),
        ("Is your destination York or Perth?", Move("ask", ("destination",))),
        ("What are your surname and ZIP code?", Move("ask_open", ("zip", "surname"))),
        ("I have 0 2 1 0 8. Is that right?", Move("confirm", reads={"zip": tuple("02108")})),
        (
            "From Leeds to York, correct?",
            Move("read_back", reads={"origin": ("Leeds",), "destination": ("York",)}),
        ),
        (
            "Going to Perth. What's your last name?",
            Move("ask_confirm", ("surname",), {"destination": ("Perth",)}),
        ),
        ("What's your date of birth, for example March 3rd 1980?", Move("ask", ("birth_date",))),
        ("When were you born?", Move("ask", ("birth_date",))),
        ("What date suits you?", Move("ask", ("visit",))),
        ("What is your name?", Move("ask", ("name",))),
        ("Did you say Dr. Baxter?", Move("confirm", reads={"surname": ("Baxter",)})),
        ("Tell me your ZIP code. You can also key it in.", ASKED_ZIP),
        ("Is this your first visit?", None),
        ("Is there anything else I can do today?", None),
        ("", None),
    ],
)
def test_a_prompt_is_placed_by_its_words(placer, prompt, move):
    assert placer.move(prompt, ASKED_ZIP, date(2030, 1, 1)) == move


def test_a_question_that_takes_a_yes_or_no_is_placed_on_its_slot():
    placer = Placer(Naming(sayagain.load_task("clinic")))
    assert placer.move("Do you have insurance?", None, date(2030, 1, 1)) == Move("ask", ("insured",))


BOOKING = {
    "town": {"values": TOWNS},
    "zip": {"type": "digits", "length": 5, "label": "ZIP code"},
    "day": {"type": "date", "range": ["2030-01-01", "2030-06-30"]},
    "time": {"type": "time"},
}
ASKED_DAY, IN_YORK = Move("ask", ("day",)), {"town": ("York",)}


def placed(prompt, slots=BOOKING, previous=None, language="en"):
    placer = Placer(Naming(task_from({"language": language, "slots": slots})))
    return placer.move(prompt, previous, date(2030, 4, 1))


@pytest.mark.parametrize(
    ("language", "prompt"),
    [
        ("en", "Would you like a text when we get there?"),
        ("en", "Great, can I call you when we get there?"),
        ("en", "I'll call you when we get there."),
        ("en", "How is your day going?"),
        ("en", "What is your date of birth?"),
        ("en", "When were you born?"),
        ("en", "Which town were you born in?"),
        ("en", "What is the expiry date?"),
        ("en", "When did the pain start?"),
        ("en", "And is this your first time?"),
        ("en", "Have a nice day!"),
        ("en", "Thanks again!"),
        ("en", "Let me check that day for you."),
        ("en", "Thanks, I have updated your ZIP code."),
        ("en", "Sorry, we don't deliver to York. Is that okay?"),
        ("en", "So it is not York, correct?"),
        ("en", "We close at 5 pm, all right?"),
        ("en", "York is closed. Is that okay?"),
        ("en", "We have shops in York and Leeds, is that okay?"),
        ("en", "We have a shop in York. What is your ZIP code?"),
        ("en", "December 3 at 9:30 am, correct?"),
        ("fr", "Quelle est votre date de naissance ?"),
        ("fr", "Voulez-vous un SMS quand nous arrivons ?"),
        ("fr", "Nous ne livrons pas à York. D'accord ?"),
        ("es", "¿Cuál es su fecha de nacimiento?"),
        ("es", "¿Cómo va su día?"),
        ("es", "No entregamos en York. ¿Está bien?"),
    ],
)
def test_a_prompt_that_only_has_a_slots_words_is_not_placed(language, prompt):
    assert placed(prompt, previous=ASKED_ZIP, language=language) is None


@pytest.mark.parametrize(
    ("language", "prompt", "move"),
    [
        ("en", "Which day works best for you?", ASKED_DAY),
        ("en", "Okay, and when would you like the appointment?", ASKED_DAY),
        ("en", "Would you tell me when you want to come?", ASKED_DAY),
        ("en", "What time on May 3?", Move("ask", ("time",))),
        ("en", "Your ZIP code, please.", ASKED_ZIP),
        ("en", "Could I just get your ZIP code?", ASKED_ZIP),
        ("en", "Can I get your ZIP code?", ASKED_ZIP),
        ("en", "Could you confirm your ZIP code?", ASKED_ZIP),
        ("en", "what is your zip code", ASKED_ZIP),
        ("en", "I have you down for York. Is that okay?", Move("confirm", reads=IN_YORK)),
        ("en", "I didn't hear well, did you say York?", Move("confirm", reads=IN_YORK)),
        ("en", "Thanks Maria, York it is. And your ZIP code?", Move("ask_confirm", ("zip",), IN_YORK)),
        ("fr", "Quel jour vous conviendrait ?", ASKED_DAY),
        ("fr", "Quand souhaitez-vous venir ?", ASKED_DAY),
        ("fr", "C'est noté pour York, d'accord ?", Move("confirm", reads=IN_YORK)),
        ("es", "¿Qué día le viene bien?", ASKED_DAY),
        ("es", "¿Para cuándo quiere la cita?", ASKED_DAY),
    ],
)
def test_a_prompt_that_keeps_to_its_subject_is_placed(language, prompt, move):
    assert placed(prompt, language=language) == move


def test_a_date_with_no_year_is_read_back_as_the_day_to_come():
    slots = BOOKING | {"dob": {"type": "date", "range": ["1920-01-01", "2020-12-31"]}}
    prompt, reads = "May 3 at 9:30 am, correct?", {"day": ("2030", "05", "03"), "time": ("09", "30")}
    assert placed(prompt, slots) == Move("read_back", reads=reads)
    asked = placed("What is your date of birth?", slots)
    assert asked == Move("ask", ("dob",))
    assert placed("May 3, correct?", slots, asked) is None
    assert placed("Where were you born?", slots) is None
